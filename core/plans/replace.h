#pragma once

#include "core/plans/steps.h"

namespace allot::plans {

struct ReplaceQuestion {
  std::vector<std::string> nodes;  ///< Each is a node's name, or a label selector.
  NodePtr like;                    ///< Without it, each node is replaced by its own copy.
  int64_t minSurge = 0;
};

/// Replaces the nodes in waves, with as few extra nodes at a time as will do.
StepPlan replace(const Snapshot& snapshot, const ReplaceQuestion& question);

}  // namespace allot::plans
