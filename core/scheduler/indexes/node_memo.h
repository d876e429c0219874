#pragma once

#include <algorithm>
#include <vector>

#include "core/scheduler/framework/by_node_rules.h"
#include "core/scheduler/framework/cluster_state.h"

namespace allot {

/// Keeps a number for each node that depends only on the Node and a pod's rules about Nodes, so that the pods
/// with the same rules work it out once. Clear it when a node is added.
class NodeMemo {
 public:
  /// By node: `compute(node)`. The result is valid until the next call.
  template <class Compute>
  const std::vector<int>& of(const ConstraintsPtr& constraints, const ClusterState& cluster, Compute compute) {
    return kept_.get(constraints, {}, [&] {
      std::vector<int> values;
      values.reserve(cluster.idLimit());
      for (NodeId id = 0; id < cluster.idLimit(); ++id) values.push_back(static_cast<int>(compute(cluster.node(id))));
      return values;
    });
  }

  void clear() { kept_.clear(); }

 private:
  ByNodeRules<std::vector<int>> kept_;
};

/// The highest entry that one of `nodes` has, or 0.
inline int highestAmong(const NodeSet& nodes, const std::vector<int>& byNode) {
  int highest = 0;
  for (const NodeId node : nodes) highest = std::max(highest, byNode[node]);
  return highest;
}

}  // namespace allot
