#pragma once

#include <string>
#include <vector>

#include "aggregator/store/sqlite/database.h"
#include "core/scaling/firing.h"

namespace allot::history {

/// What became of one job of a schedule at one time. Unlike a `Firing`, it doesn't point into its schedule.
struct FiringRecord {
  Time time;              ///< When it was due.
  std::string localTime;  ///< That time as the clocks of `timeZone` showed it.
  std::string timeZone;
  std::string ns, name, uid;  ///< Of the schedule.
  std::string job;
  std::string targetKind, targetName;
  int64_t targetSize = 0;
  bool skipped = false;
  std::string reason;  ///< Why it was skipped, or else a note on its size. May be empty.
  std::optional<int64_t> replicasBefore;
  Scale after;
  std::string result;  ///< Succeed, Failed, Skipped or DryRun
  std::string message;
  Time recorded;

  bool operator==(const FiringRecord&) const = default;
};

/// A firing that is still to come has no result.
FiringRecord recordOf(const Firing& firing, std::string_view result = {}, std::string_view message = {},
                      Time recorded = {});

/// A firing has one row for each result, however often it is tried. The first try's row stays.
void saveFiring(Database& db, const FiringRecord& record);
bool hasSucceeded(Database& db, const Firing& firing);

/// Empty text matches all.
struct FiringFilter {
  std::string ns, name;
  Time from = Time::min(), until = Time::max();
};
/// The newest `limit`, oldest first.
std::vector<FiringRecord> readFirings(Database& db, const FiringFilter& filter, int64_t limit);

}  // namespace allot::history
