#pragma once

#include "core/scaling/firing.h"

namespace allot {

/// A schedule as the controller follows it.
struct TrackedSchedule {
  SchedulePtr schedule;
  Zone zone;
  ScheduleProgress progress;
};

/// `progress` for the jobs that `schedule` has now. A new or edited job owes nothing from before `start`.
TrackedSchedule trackSchedule(SchedulePtr schedule, const Zone& fallback, ScheduleProgress progress, Time start);

/// When the job is next owed, which may be in the past.
std::optional<Time> nextDueTime(const TrackedSchedule& tracked, const Job& job);

/// What the schedules of one target owe at `present`: each job's latest firing, all but one of them skipped. After
/// downtime that is the latest missed firing, once.
std::vector<Firing> dueFirings(const std::vector<TrackedSchedule*>& schedules, Time present);

/// Notes how a firing went. A failed one stays owed.
void recordFiring(TrackedSchedule& tracked, const Firing& firing, const std::string& result,
                  const std::string& message);

}  // namespace allot
