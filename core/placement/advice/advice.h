#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/placement/advice/changes.h"
#include "core/placement/advice/ranking.h"
#include "core/scheduler/simulation.h"

namespace allot {

/// What would let a pod run. All of it has been tried in a simulation, and the pod fitted.
struct Advice {
  NodeId node = 0;
  /// Each step is needed, and any one of its changes will do.
  std::vector<std::vector<ProposedChange>> steps;
  std::optional<change::AddNode> newNode;  ///< It does instead of all the steps.
};

/// For a pod that fits on none of `nodes`, which are all of the simulation's. Empty where Allot knows of nothing that
/// an operator would do and that helps. The simulation is left as it was.
std::optional<Advice> advise(const Snapshot& snapshot, Simulation& simulation, const PodToPlace& pod,
                             const std::vector<RankedNode>& nodes);

std::string describeAdvice(const Advice& advice, const ClusterState& cluster);

}  // namespace allot
