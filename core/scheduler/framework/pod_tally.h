#pragma once

#include <list>
#include <vector>

#include "core/scheduler/framework/node_set.h"
#include "core/scheduler/framework/topology.h"

namespace allot {

/// How many of some pods are on each node, and in each domain of the topologies that it has been asked about.
class PodTally {
 public:
  explicit PodTally(size_t nodes) : byNode_(nodes) {}

  const std::vector<int>& byNode() const { return byNode_; }
  /// The result is valid until a node is added, and for as long as the caller holds `topology`.
  const DomainTally& in(const TopologyPtr& topology) const;

  void add(NodeId node, int change);
  void nodeAdded(NodeId node);

 private:
  std::vector<int> byNode_;
  mutable std::list<DomainTally> byDomain_;
};
using PodTallyPtr = std::shared_ptr<const PodTally>;

}  // namespace allot
