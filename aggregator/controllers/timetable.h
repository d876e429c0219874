#pragma once

#include <functional>

#include "core/model/snapshot.h"
#include "core/scaling/due.h"

namespace allot {

/// The schedules that are being followed, by target, and when each target is next due. It acts on nothing.
class Timetable {
 public:
  struct Target {
    std::vector<TrackedSchedule*> schedules;
    Time due = Time::max();
    Duration pause{};  ///< Before the next try of a failed firing.
  };
  /// What one target owes at one time. It is valid until the next `sync`.
  struct Round {
    Target* target;
    std::vector<Firing> firings;
    std::string failure;  ///< For the caller to set, where the winner couldn't be carried out.

    /// The one firing that is not skipped, or null.
    Firing* winner();
  };
  struct Outcome {
    const Firing* firing;
    std::string result, message;
  };
  /// Makes the TrackedSchedule of a schedule that is new or edited. `known` is null for a new one.
  using Begin =
      std::function<TrackedSchedule(const SchedulePtr& schedule, const Zone& zone, const TrackedSchedule* known)>;

  void sync(const Snapshot& snapshot, const Begin& begin);
  std::vector<Round> roundsDue(Time present);
  /// Notes how a round went, with `success` as a winner's result. Adds to `news` what differs from the last try.
  void conclude(Round& round, std::string_view success, Time present, std::vector<Outcome>& news);
  /// Null where there is none under that key.
  TrackedSchedule* find(const std::string& key) { return lookup(followed_, key); }
  TrackedSchedule& of(const Firing& firing) { return followed_.at(firing.schedule->meta.key()); }
  /// How long the caller may sleep. The wall clock is read again soon, so that a step of it delays no firing.
  Duration pause() const;

 private:
  decltype(Snapshot::kinds) kinds_;
  ByName<TrackedSchedule> followed_;
  ByName<Target> targets_;
};

}  // namespace allot
