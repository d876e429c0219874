#pragma once

#include <deque>
#include <string>
#include <vector>

#include "core/scheduler/simulation.h"

namespace allot {

/// Makes new nodes that are like an existing one, as an autoscaler would.
class NodeTemplate {
 public:
  NodeTemplate(const Snapshot& snapshot, Node like);

  /// Adds `count` nodes, each with the DaemonSet pods that it would run, and returns their names. It keeps those pods
  /// only until it is called again, so the simulation must have been rolled back by then.
  std::vector<std::string> addTo(Simulation& simulation, int64_t count);

 private:
  Node like_;
  std::vector<Pod> daemons_;  ///< One pod of each DaemonSet, no longer pinned to its node.
  std::deque<Pod> addedPods_;
};

/// How many copies of `pod` a new node like `node` would hold beside its DaemonSet pods and static pods.
int64_t podsPerNewNode(const Snapshot& snapshot, const Node& node, const Pod& pod);

}  // namespace allot
