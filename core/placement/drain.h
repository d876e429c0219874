#pragma once

#include "core/placement/what_if.h"

namespace allot {

/// `what` is a node's name or a label selector. Throws where it finds none.
std::vector<std::string> nodesToDrain(const Snapshot& snapshot, const std::string& what);

/// The pods that a drain evicts. DaemonSets' and static pods stay.
std::vector<const Pod*> evictedFrom(const Snapshot& snapshot, const std::vector<std::string>& nodes);

/// Bare pods, and the budgets that would run out given which of the evicted pods find another node.
std::vector<Reason> drainBlockers(const Snapshot& snapshot, Gaps& gaps, const std::vector<const Pod*>& evicted,
                                  const std::vector<Placement>& placements);

}  // namespace allot
