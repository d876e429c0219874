#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aggregator/store/records/firings.h"
#include "core/model/snapshot.h"
#include "core/scaling/due.h"

namespace allot {

/// How one try of a firing went.
struct FiringOutcome {
  Firing firing;
  std::string result;  ///< Succeed, Failed, Skipped or DryRun.
  std::string message;

  history::FiringRecord record(Time now) const { return history::recordOf(firing, result, message, now); }
};

/// The schedules that are being tracked, by target, and when each target is next due. It acts on nothing.
class Timetable {
 public:
  struct Target {
    std::vector<TrackedSchedule*> schedules;
    Time due = Time::max();
    Duration retryPause{};  ///< Before the next try of a failed firing.
  };
  /// What one target owes at one time. It is valid until the next `sync`.
  struct Round {
    Target* target;
    std::vector<Firing> firings;
    std::optional<std::string> failure;  ///< The caller sets it where the winner couldn't be carried out.

    /// The one firing that is not skipped, or null.
    Firing* winner();
  };
  /// Starts to track a schedule that is new or edited. `known` is null for a new one.
  using Track =
      std::function<TrackedSchedule(const SchedulePtr& schedule, const Zone& zone, const TrackedSchedule* known)>;

  /// Tracks `schedules`, which are the snapshot's. Returns whether any was added, edited or removed.
  bool sync(const Snapshot& snapshot, const Index<Schedule>& schedules, const Track& track);
  /// Recovers from a clock that was far ahead. Returns the schedules whose progress it has changed.
  std::vector<std::string> forgetFuture(Time now);
  std::vector<Round> roundsDue(Time now);
  /// Notes how a round went, with `success` as a winner's result. Returns the outcomes that differ from the last try.
  std::vector<FiringOutcome> conclude(Round& round, std::string_view success, Time now);
  /// By NAMESPACE/NAME. Null where there is none.
  TrackedSchedule* find(const std::string& name) { return lookup(tracked_, name); }
  TrackedSchedule& scheduleOf(const Firing& firing) { return tracked_.at(firing.schedule->meta.qualifiedName()); }
  /// How long the caller may sleep. It is never long, so that a step of the wall clock delays no firing.
  Duration timeUntilDue(Time now);

 private:
  void groupByTarget();
  Time earliestDue();

  KindSnapshotPtr synced_;
  std::optional<Time> lookedForFuture_;
  ByName<TrackedSchedule> tracked_;
  ByName<Target> targets_;
  std::optional<Time> earliestDue_;  ///< Kept so that being idle costs the same however many schedules there are.
};

}  // namespace allot
