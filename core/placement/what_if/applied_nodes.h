#pragma once

#include "core/placement/what_if/node_template.h"

namespace allot {

/// Applies a manifest's Nodes, and follows what that sets off.
class AppliedNodes {
 public:
  /// Puts `nodes` into `snapshot`. The DaemonSets among `workloads` are left to their own controllers.
  void apply(Snapshot& snapshot, const std::vector<NodePtr>& nodes, std::span<const Workload> workloads, Gaps& gaps);

  /// Notes where a node's new taints or labels would evict or start a pod, which the simulation doesn't follow.
  void noteMovedPods(const Snapshot& snapshot, const std::vector<std::string>& drained, Gaps& gaps) const;

  /// Gives each node that is new its DaemonSet pods and static pods.
  void fillNewNodes(Simulation& simulation);

 private:
  struct Update {
    NodePtr before, after;
  };

  std::optional<NodeTemplate> template_;
  std::vector<std::string> newNodes_;
  std::vector<Update> updates_;
  std::deque<Pod> addedPods_;
};

}  // namespace allot
