#include "aggregator/history/series.h"

#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::history {

int64_t seriesId(Database& db, const SeriesKey& key) {
  std::optional<int64_t> id;
  bool renamed = false;
  if (Rows rows = db.query("SELECT id, workload FROM series WHERE level = ? AND namespace = ? AND pod = ? AND "
                           "container = ? AND node = ? AND cgroup = ?",
                           key.level, key.ns, key.pod, key.container, key.node, key.cgroup);
      rows.next()) {
    id = rows.integer(0);
    renamed = !key.workload.empty() && rows.text(1) != key.workload;
  }
  if (renamed) db.run("UPDATE series SET workload = ? WHERE id = ?", key.workload, id);
  if (id) return *id;
  db.run("INSERT INTO series VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", key.level, key.node, key.ns, key.pod, key.container,
         key.cgroup, key.workload);
  return db.lastRow();
}

void addSample(Database& db, int64_t series, Time time, Duration covered, const Usage& usage) {
  if (!usage.cpu && !usage.memory) return;
  const int64_t span = std::max<int64_t>(covered.count(), 1);
  if (db.run("INSERT OR IGNORE INTO samples VALUES (?, ?, ?, ?, ?, ?, ?)", series, time, span, usage.cpu, usage.cpuPeak,
             usage.memory, usage.memoryPeak) == 0) {
    return;
  }
  db.run(
      "INSERT INTO rollups VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE SET covered = covered + ?3,"
      " cpu = coalesce((cpu * covered + 1.0 * ?4 * ?3) / (covered + ?3), cpu, ?4),"
      " memory = coalesce((memory * covered + 1.0 * ?6 * ?3) / (covered + ?3), memory, ?6),"
      " cpu_peak = coalesce(max(cpu_peak, ?5), cpu_peak, ?5), memory_peak = coalesce(max(memory_peak, ?7), "
      "memory_peak, ?7)",
      series, floorTo(time, kRollupStep), span, usage.cpu, usage.cpuPeak, usage.memory, usage.memoryPeak);
}

std::string promiseText(const Ledger& ledger) {
  return json::objectText([&](json::Writer& out) {
    for (const auto& entry : ledger) {
      const Figures& figures = entry.second;
      out.field(entry.first, std::vector<std::optional<Amount>>{figures.requested, figures.limits, figures.allocatable,
                                                                Amount(figures.unbounded)});
    }
  });
}

Ledger parsePromise(std::string_view text) {
  thread_local json::Parser parser;
  Ledger ledger;
  for (const auto& entry : parser.parse(text).members()) {
    const auto items = entry.second.items();
    const auto amount = [&](size_t index) { return unitOf<Amount>(items.at(index).integer()); };
    ledger[std::string(entry.first)] = {
        .allocatable = amount(2), .requested = amount(0), .limits = amount(1), .unbounded = amount(3)->value};
  }
  return ledger;
}

void changePromise(Database& db, int64_t series, Time time, std::string_view text) {
  db.run(
      "UPDATE promises SET until = ?2 WHERE series = ?1 AND until IS NULL AND since = (SELECT max(since) FROM promises "
      "WHERE series = ?1)",
      series, time);
  if (!text.empty()) db.run("INSERT OR REPLACE INTO promises VALUES (?, ?, NULL, ?)", series, time, text);
}

void closePromises(Database& db) {
  db.run("UPDATE promises SET until = max(since, (SELECT time FROM heartbeat)) WHERE until IS NULL");
}

void beat(Database& db, Time time) { db.run("INSERT OR REPLACE INTO heartbeat VALUES (1, ?)", time); }

}  // namespace allot::history
