#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/placement/plan.h"

namespace allot {

constexpr int64_t kMaxAddedNodes = 5000;

struct Scenario {
  std::vector<Workload> workloads;
  /// These nodes and objects are added to the cluster's. One that has the name of an existing one replaces it.
  std::vector<NodePtr> nodes;
  /// An object that replaces another is given that one's creation time, as it would be by `kubectl apply`.
  std::vector<std::shared_ptr<Object>> objects;
  PlanOptions options;
  std::string drain;  ///< A node's name, or a label selector.
  /// The node to copy when nodes are added. If it is one of `nodes`, that one is only a template and is not added.
  std::string like;
  std::optional<int64_t> addNodes;
};

struct Outcome {
  std::vector<Placement> placements;
  std::vector<std::string> drained;
  std::vector<std::string> added;
  std::vector<Reason> blockers;  ///< What would keep a drain from finishing. Each has an object's key as its subject.
  Gaps gaps;
  /// With `like`: the fewest such nodes with which nothing stays Pending. Empty where no number would do.
  std::optional<int64_t> nodesNeeded;
};

/// A scenario that has neither workloads nor a drain is about the pods that are Pending now.
Outcome whatIf(const Snapshot& snapshot, const Scenario& scenario);

}  // namespace allot
