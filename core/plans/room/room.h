#pragma once

#include "core/plans/steps.h"

namespace allot::plans {

/// The fewest evictions after which `pods` have nodes, and so has each evicted pod. They are pods of the snapshot that
/// have no node.
StepPlan makeRoom(const Snapshot& snapshot, const std::vector<const Pod*>& pods);

}  // namespace allot::plans
