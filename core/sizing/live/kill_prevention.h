#pragma once

#include "core/model/kinds/sizing_policy.h"
#include "core/model/snapshot.h"

namespace allot {

/// Follows the memory of containers from one report to the next, and says when one needs a higher limit.
class KillPrevention {
 public:
  struct Raise {
    PodSize size;
    std::string evidence;
  };

  /// Call it first for each snapshot. It forgets the containers that it was not asked about since the last call.
  void beginPass();
  /// A higher limit for a container that is about to reach its own, if the policy and the node's memory allow one.
  std::optional<Raise> raiseFor(const Snapshot& snapshot, const SizingPolicy& policy, const Pod& pod);

 private:
  struct Track {
    Time time;
    Bytes used;
    double bytesPerSecond = 0;
  };

  double riseOf(const CgroupReport& cgroup, const std::string& node, Time time);
  /// What the node has beyond what is used, and beyond what earlier raises may yet take.
  Amount freeMemoryOf(const Snapshot& snapshot, const std::string& node) const;

  ByName<Track> tracks_, earlier_;  ///< By node and path.
  ByName<Amount> promised_;         ///< In this pass, by node.
};

}  // namespace allot
