#pragma once

#include "core/placement/plan.h"

namespace allot {

constexpr int64_t kMaxAddedNodes = 5000;

struct Scenario {
  std::vector<Workload> workloads;
  std::vector<NodePtr> nodes;  ///< These and the rules add to the cluster's, or replace those of their names.
  std::vector<std::shared_ptr<Object>> objects;
  PlanOptions options;
  std::string drain;  ///< A node's name, or a label selector.
  std::string like;   ///< A node of the cluster, or one of `nodes`, which is then only a pattern.
  std::optional<int64_t> addNodes;
};

struct Outcome {
  std::vector<Placement> placements;
  std::vector<std::string> drained, added;
  std::vector<Reason> blockers;  ///< What would keep a drain from finishing. Each has an object's key as its subject.
  Gaps gaps;
  /// With `like`: the fewest such nodes with which nothing stays Pending. Empty where no number would do.
  std::optional<int64_t> nodesNeeded;
};

/// With neither workloads nor a drain, it is about the pods that are Pending now.
Outcome whatIf(const Snapshot& snapshot, const Scenario& scenario);

}  // namespace allot
