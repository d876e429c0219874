#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "core/model/kinds/workload.h"
#include "core/scheduler/simulation.h"

namespace allot {

/// Makes new nodes that are like an existing one, as an autoscaler would.
class NodeTemplate {
 public:
  /// The DaemonSets among `applied` are left out, because their own controllers make their pods.
  NodeTemplate(const Snapshot& snapshot, Node like, std::span<const Workload> applied, Gaps& gaps);
  /// The same, but quicker, because it takes the DaemonSets from another template of the same snapshot.
  NodeTemplate(const Snapshot& snapshot, Node like, const NodeTemplate& sibling);

  const Node& like() const { return like_; }
  const std::vector<Pod>& daemons() const { return *daemons_; }
  /// Adds `count` nodes, each with the DaemonSet pods and static pods that it would run, and returns their names. It
  /// keeps those pods only until it is called again, so the simulation must have been rolled back by then.
  std::vector<std::string> addTo(Simulation& simulation, int64_t count);
  /// Adds one node, and keeps its pods in `pods`. Its name ends in the first free number from `number` on, and
  /// `number` is left just after that one.
  NodeId addOne(Simulation& simulation, int64_t& number, std::deque<Pod>& pods) const;
  /// Gives a node the DaemonSet pods and static pods that it would run, and keeps them in `pods`.
  void fill(Simulation& simulation, NodeId id, std::deque<Pod>& pods) const;

 private:
  Node like_;
  std::shared_ptr<const std::vector<Pod>> daemons_;  ///< One pod of each DaemonSet, pinned to no node.
  std::vector<Pod> staticPods_;
  std::deque<Pod> addedPods_;
};

/// NAMESPACE/NAME of a static pod, without the node's name that the kubelet appends. Empty for any other pod.
std::string staticManifestOf(const Pod& pod);

/// Whether a node can hold only one pod like this.
bool needsOwnNode(const Pod& pod);

/// How many copies of `pod` a new node like `node` would hold beside its DaemonSet pods and static pods.
int64_t podsPerNewNode(const Snapshot& snapshot, const Node& node, const Pod& pod);

}  // namespace allot
