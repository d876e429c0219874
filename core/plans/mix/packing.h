#pragma once

#include "core/placement/what_if/nodes_needed.h"
#include "core/plans/trial.h"

// Estimates for a mix of nodes. They go by requests and by each pod's fit on an empty node, and only a trial proves
// one.
namespace allot::plans {

struct NodeType {
  NodeTemplate maker;
  Amounts room;  ///< Beside its DaemonSet pods and static pods.
  Money weight;
};

class Packing {
 public:
  /// Both must outlive it.
  Packing(ClusterModel& model, const std::vector<NodeType>& types) : model_(model), types_(types) {}

  /// Finds out which types take each of these pods of the snapshot.
  void learn(const std::vector<const Pod*>& pods);
  bool fitsSomeType(const Pod& pod) const { return typesOf_.at(&pod) != 0; }
  /// New nodes for `pods`. Each is of the type that then holds the most for its price.
  NodeCounts nodesFor(const std::vector<const Pod*>& pods) const;
  Money weightOf(const NodeCounts& counts) const;
  /// The mixes near `around` that weigh less and have at least `demand`, lightest first.
  std::vector<NodeCounts> lighterMixes(const NodeCounts& around, const Amounts& demand) const;

 private:
  ClusterModel& model_;
  const std::vector<NodeType>& types_;
  std::unordered_map<const Pod*, uint64_t> typesOf_;  ///< A bit for each type.
};

constexpr size_t kMaxNodeTypes = 64;

/// Their requests, and their number as "pods".
Amounts demandOf(const std::vector<const Pod*>& pods);

}  // namespace allot::plans
