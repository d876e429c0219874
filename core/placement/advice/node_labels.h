#pragma once

#include "core/placement/advice/changes.h"
#include "core/scheduler/framework/cluster_state.h"

// How a pod's node selector and required node affinity compare with the labels that nodes have.
namespace allot {

/// What the node lacks. Of several alternative terms, it is the one with the fewest unmet requirements.
Selector unmetRequirements(const Constraints& constraints, const Node& node);

/// The labels that the pod requires, that no node has, and that look like a slip for one that some node has.
std::vector<change::CorrectLabel> likelyTypos(const Constraints& constraints, const ClusterState& cluster);

}  // namespace allot
