#pragma once

#include <span>

#include "core/scaling/calendar.h"
#include "core/scaling/scale.h"

namespace allot {

/// One job at one of its times.
struct Firing {
  Time time;
  const Schedule* schedule = nullptr;
  const Job* job = nullptr;
  Zone zone;
  std::string skipReason;  ///< Why it does nothing. Empty where it fires.
  /// Whether the job's `runOnce` and `holdFor` take effect. They do for a firing that lost to another job or missed its
  /// deadline. They don't on an excluded day, or while the schedule is suspended.
  bool countsAsRun = true;
  int64_t size = 0;  ///< The job's `targetSize`, or the higher floor that another job holds.
  std::string note;  ///< For people: why the firing doesn't do just what its job says.
  Scale before;
  Scale after;

  bool skipped() const { return !skipReason.empty(); }
};

/// The job's firing at `time`. It is skipped where the schedule is suspended or the day is excluded.
Firing firingAt(const Schedule& schedule, const Job& job, const Zone& zone, Time time);

/// The floor that a job with `holdFor` has set: before `until`, no other job may scale the target below `size`.
struct Hold {
  Time until;
  int64_t size = 0;
  const Job* job = nullptr;
};

/// Chooses which of the firings for one target is applied, and marks the others as skipped. The latest wins, and of
/// those in one second the largest. `holds` gains the floors that these firings set and loses those that have ended,
/// and the winner's size is raised to the highest. Returns null where all firings were skipped already.
Firing* chooseWinner(std::span<Firing*> firings, std::vector<Hold>& holds);

Zone zoneOf(const Schedule& schedule, const Zone& fallback);
/// The time that `@every` counts from. It is the schedule's creation, or `fallback` for one that is only in a file.
Time intervalStartOf(const Schedule& schedule, Time fallback);
/// The job's times and zone, as text. A job whose signature changes counts as a new job.
std::string signatureOf(const Job& job, const Zone& zone);

}  // namespace allot
