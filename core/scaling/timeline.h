#pragma once

#include <queue>
#include <set>

#include "core/scaling/firing.h"

namespace allot {

/// Plays schedules forward from today's objects, carrying each target's state from one firing to the next.
class Timeline {
 public:
  /// From `from` on, that included. `ns` and `name` may be empty. `snapshot` must outlive it.
  Timeline(const Snapshot& snapshot, const Zone& zone, Time from, const std::string& ns = {},
           const std::string& name = {});

  /// All firings and skips of the next second that has any, unless that is `until` or later.
  std::vector<Firing> next(Time until);
  /// About the schedules that were asked for, and the firings so far.
  Notices notices() const;

 private:
  struct Target {
    std::optional<int64_t>* replicas = nullptr;  ///< Shared by all that scale one workload.
    std::optional<Bounds> hpa;
    bool missing = false;
    std::optional<Headroom> headroom;
    std::vector<Hold> holds;
  };
  struct Entry {
    const Schedule* schedule;
    const Job* job;
    Zone zone;
    Target* target;
    bool shown;
  };
  using Due = std::pair<Time, size_t>;

  Target& targetOf(const ScaleTargets& targets, const Schedule& schedule);
  void warn(NoticeCode code, const Schedule& schedule, const std::string& text);
  void plan(size_t entry, Time after);

  Time from_;
  std::vector<Entry> entries_;
  ByName<Target> targets_;
  ByName<std::optional<int64_t>> replicas_;
  std::priority_queue<Due, std::vector<Due>, std::greater<>> queue_;
  ByName<Notice> notices_;  ///< By text, so that each is given once.
  Gaps gaps_;
};

}  // namespace allot
