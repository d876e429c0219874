#include "aggregator/store/maintenance/migrations.h"

#include "aggregator/store/maintenance/schema.h"
#include "aggregator/store/series/series.h"
#include "aggregator/store/series/tiers.h"

namespace allot::history {
namespace {

/// Rows of time, covered, cpu, cpu_peak, memory and memory_peak, by the hour.
std::map<Time, std::vector<Slice>> slicesIn(Rows rows) {
  std::map<Time, std::vector<Slice>> hours;
  while (rows.next()) {
    if (rows.time(0) != storable(rows.time(0))) continue;
    const auto rounded = [&](int column) {
      return rows.real(column) ? std::optional<int64_t>(std::min(*rows.real(column) + 0.5, 9e18)) : std::nullopt;
    };
    hours[floorTo(rows.time(0), kSealEvery)].push_back(
        sampleOf(rows.time(0), Duration(rows.integer(1)),
                 {unitOf<Millicores>(rounded(2)), unitOf<Millicores>(rounded(3)), unitOf<Bytes>(rounded(4)),
                  unitOf<Bytes>(rounded(5))}));
  }
  return hours;
}

/// Format 1 had a row for each sample of the last two days, and one for each five minutes.
void packRows(Database& db) {
  // Its samples were deleted at any moment, so the step at that edge comes from its sum.
  const Time edge =
      Time(Duration(db.number("SELECT min(time) FROM samples WHERE (SELECT min(time) FROM samples) - (SELECT min(time) "
                              "FROM rollups) >= 300000")));
  const Time horizon = floorTo(edge + kTiers[kFiveMinutes].step - 1ms, kTiers[kFiveMinutes].step);
  raiseHorizon(db, kSamples, horizon);
  for (Rows old = db.query(
           "SELECT id, level, node, namespace, pod, container, cgroup, workload FROM series_1 WHERE node != ''");
       old.next();) {
    const std::string_view level = old.text(1), workload = old.text(7), kind = workload.substr(0, workload.find('/'));
    const Names names{.level = level == "node"        ? Level::Node
                               : level == "pod"       ? Level::Pod
                               : level == "container" ? Level::Container
                                                      : Level::Cgroup,
                      .cgroup = old.text(6),
                      .ns = old.text(3),
                      .pod = old.text(4),
                      .container = old.text(5),
                      .ownerKind = kind,
                      .ownerName = workload.substr(workload.find('/') + 1)};
    auto sums =
        slicesIn(db.query("SELECT time, covered, cpu, cpu_peak, memory, memory_peak FROM rollups WHERE series = ?1"
                          " AND (time < ?2 OR NOT EXISTS (SELECT 1 FROM samples))",
                          old.integer(0), horizon));
    auto samples = slicesIn(
        db.query("SELECT time, covered, cpu, cpu_peak, memory, memory_peak FROM samples WHERE series = ? AND time >= ?",
                 old.integer(0), horizon));
    if (sums.empty() && samples.empty()) continue;
    const int64_t id =
        seriesId(db, nodeId(db, old.text(2)), names, (sums.empty() ? samples : sums).begin()->second.front().time);
    for (auto& hour : sums) storeSums(db, {}, id, std::move(hour.second));
    for (auto& hour : samples) storeSamples(db, {}, id, std::move(hour.second));
  }
}

}  // namespace

void migrate(Database& db, int64_t format) {
  if (format < 1) db.script(kFormat1);
  if (format < 2) {
    db.script(kFormat2);
    packRows(db);
    db.script(kRestOfFormat2);
  }
  if (format < 3) db.script(kFormat3);
  db.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId, kFormat));
}

}  // namespace allot::history
