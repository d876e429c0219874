#pragma once

#include "core/placement/what_if/placement.h"

namespace allot {

/// Each of `wanted` is a node's name or a label selector. Throws where one of them finds no node.
std::vector<std::string> nodesCalled(const Snapshot& snapshot, const std::vector<std::string>& wanted);

/// The pods that a drain evicts. DaemonSets' and static pods stay.
std::vector<const Pod*> evictedFrom(const Snapshot& snapshot, const std::vector<std::string>& nodes);

/// Bare pods, and the evictions that the API server would go on refusing, given which pods find another node.
std::vector<Reason> drainBlockers(const Snapshot& snapshot, Gaps& gaps, const std::vector<const Pod*>& evicted,
                                  const std::vector<Placement>& placements);

/// What would keep Karpenter or the cluster autoscaler from removing these nodes, although `kubectl drain` ignores it.
std::vector<Reason> autoscalerHolds(const Snapshot& snapshot, const std::vector<std::string>& nodes);

}  // namespace allot
