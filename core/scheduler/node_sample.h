#pragma once

#include "core/scheduler/framework/cluster_state.h"

// In a large cluster, kube-scheduler scores only a sample of the nodes that a pod fits on.
namespace allot {

/// How many feasible nodes it looks for in a cluster of this size. `percentage` is the profile's
/// `percentageOfNodesToScore`.
size_t numFeasibleNodesToFind(size_t nodes, int64_t percentage);

/// `nodes` in the order in which it looks at them: one of each zone in turn, so that a sample has all zones.
NodeSet interleaveZones(const ClusterState& cluster, const NodeSet& nodes);

}  // namespace allot
