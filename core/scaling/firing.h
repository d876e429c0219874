#pragma once

#include <span>

#include "core/scaling/calendar.h"
#include "core/scaling/scale.h"

namespace allot {

/// One job at one time.
struct Firing {
  Time time;
  const Schedule* schedule = nullptr;
  const Job* job = nullptr;
  Zone zone;
  std::string skipReason;  ///< Why it does nothing. Empty where it fires.
  /// Whether it counts as having run, even if skipped: another job won, and this one's `runOnce` and `holdFor` apply.
  bool countsAsRun = true;
  int64_t size = 0;  ///< The job's target, or the floor that another job holds.
  std::string note;
  Scale before, after;
};

/// The job at `time`, skipped where its schedule is suspended or the day excluded.
Firing firingAt(const Schedule& schedule, const Job& job, const Zone& zone, Time time);

struct Hold {
  Time until;
  int64_t size = 0;
  const Job* job = nullptr;
};

/// Of firings for one target, the latest wins, and of one second the largest; the others are skipped. The winner is
/// raised to the `holds` of other jobs, to which those of these firings are added. Returns it, or null.
Firing* chooseWinner(std::span<Firing*> firings, std::vector<Hold>& holds);

Zone zoneOf(const Schedule& schedule, const Zone& fallback);
/// What `@every` counts from: the object's creation, or for one that was never created `fallback`.
Time intervalStartOf(const Schedule& schedule, Time fallback);
/// What tells a job from an edited one of its name.
std::string signatureOf(const Job& job, const Zone& zone);

}  // namespace allot
