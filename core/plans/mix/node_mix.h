#pragma once

#include "core/plans/steps.h"

namespace allot::plans {

struct MixQuestion {
  std::vector<NodePtr> types;
  /// The new nodes take the place of all that can go, and don't only take what is Pending.
  bool wholeCluster = false;
  Selector selector;  ///< With `wholeCluster`, the nodes that may go.
};

/// The cheapest mix of new nodes, or the fewest where they have no prices.
StepPlan cheapestNodes(const Snapshot& snapshot, const MixQuestion& question);

}  // namespace allot::plans
