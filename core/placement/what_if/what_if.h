#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/admission/counted_object.h"
#include "core/placement/what_if/nodes_needed.h"
#include "core/placement/what_if/plan.h"

namespace allot {

struct Scenario {
  std::vector<Workload> workloads;
  /// These nodes and objects are added to the cluster's. One that has the name of an existing one replaces it.
  std::vector<NodePtr> nodes;
  /// An object that replaces another is given that one's creation time and binding, as it would be by `kubectl apply`.
  std::vector<std::shared_ptr<Object>> objects;
  std::vector<CountedObject> unread;  ///< The manifest's objects of kinds that Allot doesn't read.
  PlanOptions options;
  std::vector<std::string> drain;  ///< Each is a node's name, or a label selector.
  /// The nodes to copy when nodes are added. One that is among `nodes` is only a template, and is not added itself.
  std::vector<std::string> like;
  std::optional<int64_t> addNodes;  ///< Of each template.
};

struct Outcome {
  std::vector<Placement> placements;
  std::vector<std::string> drained;
  std::vector<std::string> added;
  /// What would keep a drain from finishing, or an object from being created. Each has an object's key as its subject.
  std::vector<Reason> blockers;
  std::vector<Reason> holds;  ///< What would keep an autoscaler from removing the drained nodes.
  Gaps gaps;
  /// With `like`: how many of each are needed for all pods that new nodes can help. Empty where they help none.
  std::optional<ByName<int64_t>> nodesNeeded;

  /// What the simulation has found. `gaps` says whether that can be relied on.
  bool fits() const;
  Verdict verdict() const { return gaps.verdict(fits()); }
};

/// A scenario that adds nodes and has neither workloads nor a drain is about the pods that are Pending now.
Outcome whatIf(const Snapshot& snapshot, const Scenario& scenario);

}  // namespace allot
