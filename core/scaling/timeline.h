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
  const std::set<std::string>& warnings() const { return warnings_; }

 private:
  struct Target {
    std::optional<int64_t>* replicas = nullptr;  ///< Shared by all that scale one workload.
    std::optional<Bounds> hpa;
    bool missing = false;
    std::optional<Headroom> headroom;
    std::vector<Hold> holds;
  };
  struct Entry {
    const Rule* rule;
    const Job* job;
    Zone zone;
    Target* target;
    bool shown;
  };
  using Due = std::pair<Time, size_t>;

  Target& targetOf(const Snapshot& snapshot, const Rule& rule);
  void plan(size_t entry, Time after);

  Time from_;
  std::vector<Entry> entries_;
  ByName<Target> targets_;
  ByName<std::optional<int64_t>> replicas_;
  std::priority_queue<Due, std::vector<Due>, std::greater<>> queue_;
  std::set<std::string> warnings_;
};

/// The workload's replicas as its spec has them, else as its pods show them.
std::optional<int64_t> replicasNow(const Snapshot& snapshot, const std::string& ns, const TargetRef& workload);

}  // namespace allot
