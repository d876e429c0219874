#include "aggregator/store/series/packs.h"

#include <algorithm>

#include "aggregator/store/series/overlap.h"
#include "shared/base/cancellation.h"
#include "shared/base/text.h"

namespace allot::history {
namespace {

/// The oldest first.
std::vector<int64_t> findPacks(Database& db, const PackFilter& filter) {
  static const std::string kSql =
      fmt::format("SELECT id, names FROM {} CROSS JOIN packs INDEXED BY packs_by_time WHERE content = ?1 AND {}",
                  kMagnitudes, overlaps("?2", "?3"));
  std::vector<int64_t> ids;
  for (Rows rows = db.query(kSql.c_str(), static_cast<int64_t>(filter.content), filter.from, filter.until);
       rows.next();) {
    bool mayMatch = true;
    db.unlessDamaged([&] { mayMatch = mayHaveNames(rows.text(1), filter.names); });
    if (mayMatch) ids.push_back(rows.integer(0));
  }
  std::ranges::sort(ids);
  return ids;
}

/// Null where it is damaged.
std::unique_ptr<PackReader> openPack(Database& db, int64_t id) {
  Rows row = db.query("SELECT data, since FROM packs WHERE id = ?", id);
  std::unique_ptr<PackReader> pack;
  if (row.next()) db.unlessDamaged([&] { pack = std::make_unique<PackReader>(row.text(0), row.time(1)); });
  return pack;
}

}  // namespace

void savePack(Database& db, PackContent content, std::vector<RowToPack> rows) {
  if (rows.empty()) return;
  Time since = Time::max(), until = Time::min();
  std::vector<PackedRow> packed;
  std::vector<std::string> names;
  for (RowToPack& each : rows) {
    since = std::min(since, each.row.since);
    until = std::max(until, each.row.until);
    packed.push_back(std::move(each.row));
    std::ranges::move(each.names, std::back_inserter(names));
  }
  db.run("INSERT INTO packs VALUES (NULL, ?, ?, ?, ?, ?)", static_cast<int64_t>(content), since, until,
         Blob{encodeNameFilter(std::move(names))}, Blob{encodePack(packed, since)});
}

void readPacks(Database& db, const PackFilter& filter, const std::function<bool(const PackReader&)>& visit) {
  for (const int64_t id : findPacks(db, filter)) {
    throwIfCancelled();
    const std::unique_ptr<PackReader> pack = openPack(db, id);
    while (pack && pack->next()) {
      if (pack->until() >= filter.from && pack->since() < filter.until && !visit(*pack)) return;
    }
  }
}

void endPackedIntervalsAt(Database& db, Time time) {
  const auto series = static_cast<int64_t>(PackContent::Series);
  db.run("DELETE FROM packs WHERE content != ? AND since > ?", series, time);
  std::vector<std::pair<int64_t, Time>> packs;
  for (Rows rows = db.query("SELECT id, since FROM packs WHERE content != ? AND until > ?", series, time); rows.next();)
    packs.emplace_back(rows.integer(0), rows.time(1));
  for (const auto& [id, since] : packs) {
    const std::unique_ptr<PackReader> pack = openPack(db, id);
    if (!pack) continue;
    std::vector<PackedRow> rows;
    while (pack->next()) {
      if (pack->since() <= time) rows.emplace_back(pack->row()).until = std::min(pack->until(), time);
    }
    db.run("UPDATE packs SET until = ?, data = ? WHERE id = ?", time, Blob{encodePack(rows, since)}, id);
  }
}

std::optional<Time> oldestPacked(Database& db, PackContent content) {
  Rows row = db.query("SELECT min(since) FROM packs WHERE content = ?", static_cast<int64_t>(content));
  return row.next() ? row.optionalTime(0) : std::nullopt;
}

int64_t deletePacksBefore(Database& db, Time time, int64_t most) {
  return db.run("DELETE FROM packs WHERE id IN (SELECT id FROM packs INDEXED BY packs_by_time WHERE until < ? LIMIT ?)",
                time, most);
}

std::string packedNameOf(std::string_view workload) { return lowercase(workload.substr(workload.find('/') + 1)); }

}  // namespace allot::history
