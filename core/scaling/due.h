#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/scaling/firing.h"

namespace allot {

/// A schedule, together with how far the controller has acted on it.
struct TrackedSchedule {
  SchedulePtr schedule;
  Zone zone;
  ScheduleProgress progress;  ///< It has an entry for each of the schedule's jobs.
};

/// Starts to track `schedule`, keeping the `progress` of the jobs that it still has. A new or edited job doesn't fire
/// for any time up to `start`. `defaultZone` applies where the schedule names no zone.
TrackedSchedule trackSchedule(SchedulePtr schedule, const Zone& defaultZone, ScheduleProgress progress, Time start);

/// Drops what a clock that was far ahead of `present` has marked as done. Returns whether there was any such mark.
bool forgetFutureProgress(TrackedSchedule& tracked, Time present);

/// The time of the job's first firing that has not been dealt with, which may be in the past. It is empty where the job
/// never fires again.
std::optional<Time> nextDueTime(const TrackedSchedule& tracked, const Job& job);

/// The firings that are due at `present`, for schedules that share one target. There is each job's latest firing, and
/// all but at most one of them are skipped. So after downtime only the latest missed firing is applied.
std::vector<Firing> dueFirings(const std::vector<TrackedSchedule*>& schedules, Time present);

/// Records the `result` of a firing, as the schedule's status spells it. A firing that has "Failed" stays due.
void recordFiring(TrackedSchedule& tracked, const Firing& firing, const std::string& result,
                  const std::string& message);

}  // namespace allot
