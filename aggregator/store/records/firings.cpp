#include "aggregator/store/records/firings.h"

#include <algorithm>

// The columns in the order of FiringRecord's members.
#define FIRING_COLUMNS                                                                                              \
  "time, local_time, time_zone, namespace, name, uid, job, target_kind, target_name, target_size, skipped, reason," \
  " replicas_before, replicas, hpa_min, hpa_max, result, message, recorded"

namespace allot::history {
namespace {

FiringRecord firingIn(const Rows& row) {
  Scale after{.replicas = row.optional(13)};
  if (row.optional(14)) after.hpa = Bounds{row.integer(14), row.integer(15)};
  return {.time = row.time(0),
          .localTime = row.string(1),
          .timeZone = row.string(2),
          .ns = row.string(3),
          .name = row.string(4),
          .uid = row.string(5),
          .job = row.string(6),
          .targetKind = row.string(7),
          .targetName = row.string(8),
          .targetSize = row.integer(9),
          .skipped = row.boolean(10),
          .reason = row.string(11),
          .replicasBefore = row.optional(12),
          .after = after,
          .result = row.string(16),
          .message = row.string(17),
          .recorded = row.time(18)};
}

}  // namespace

FiringRecord recordOf(const Firing& firing, std::string_view result, std::string_view message, Time recorded) {
  const Schedule& schedule = *firing.schedule;
  const bool skipped = !firing.skipReason.empty();
  return {.time = firing.time,
          .localTime = formatLocal(firing.time, firing.zone),
          .timeZone = firing.zone.name(),
          .ns = schedule.meta.ns,
          .name = schedule.meta.name,
          .uid = schedule.meta.uid,
          .job = firing.job->name,
          .targetKind = schedule.target.kind,
          .targetName = schedule.target.name,
          .targetSize = firing.job->targetSize,
          .skipped = skipped,
          .reason = skipped ? firing.skipReason : firing.note,
          .replicasBefore = firing.before.replicas,
          .after = firing.after,
          .result = std::string(result),
          .message = std::string(message),
          .recorded = recorded};
}

void saveFiring(Database& db, const FiringRecord& record) {
  const std::optional<Bounds>& hpa = record.after.hpa;
  db.run("INSERT OR IGNORE INTO firings (" FIRING_COLUMNS
         ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
         record.time, record.localTime, record.timeZone, record.ns, record.name, record.uid, record.job,
         record.targetKind, record.targetName, record.targetSize, int64_t{record.skipped}, record.reason,
         record.replicasBefore, record.after.replicas, hpa ? std::optional(hpa->min) : std::nullopt,
         hpa ? std::optional(hpa->max) : std::nullopt, record.result, record.message, record.recorded);
}

bool hasSucceeded(Database& db, const Firing& firing) {
  const Meta& meta = firing.schedule->meta;
  Rows row =
      db.query("SELECT 1 FROM firings WHERE (namespace, name, uid, job, time, result) = (?, ?, ?, ?, ?, 'Succeed')",
               meta.ns, meta.name, meta.uid, firing.job->name, firing.time);
  return row.next();
}

std::vector<FiringRecord> readFirings(Database& db, const FiringFilter& filter, int64_t limit) {
  Rows rows = db.query("SELECT " FIRING_COLUMNS
                       " FROM firings WHERE ?1 IN ('', namespace) AND ?2 IN ('', name) AND time >= ?3 AND time < ?4"
                       " ORDER BY time DESC, rowid DESC LIMIT ?5",
                       filter.ns, filter.name, filter.from, filter.until, limit);
  std::vector<FiringRecord> records;
  while (rows.next()) records.push_back(firingIn(rows));
  std::ranges::reverse(records);
  return records;
}

}  // namespace allot::history
