#pragma once

#include "core/cost/change.h"
#include "core/model/reason.h"

namespace allot::plans {

struct Step {
  enum class Action { Add, Cordon, Evict, Remove };

  Action action = Action::Add;
  std::string node;
  std::string pod;   ///< NAMESPACE/NAME. A pod that moves twice keeps its first name.
  std::string to;    ///< Where the pod's replacement is predicted to go.
  std::string like;  ///< The node that a new one copies.
  std::string zone;  ///< Of a new node.
  std::optional<int64_t> wave;
};
std::string_view nameOf(Step::Action action);

/// A node that stays, and why. Each reason has an object's key as its subject.
struct KeptNode {
  std::string name;
  std::vector<Reason> holds;
};

/// What no plan of the kind can do with less.
struct LowerBound {
  std::optional<int64_t> nodes;  ///< That stay, for `consolidate`. That are added, for `nodes`.
  std::optional<Money> perHour;  ///< Their price.
  std::optional<int64_t> evictions;
  std::optional<int64_t> surge;
};

/// The answer of each kind of plan that has steps.
struct StepPlan {
  bool works = false;  ///< What the simulation has found. `gaps` says whether that can be relied on.
  std::vector<Step> steps;
  std::vector<std::string> uncordon;  ///< The nodes that take pods again after the last step.
  std::vector<std::string> starts;    ///< The Pending pods that get a node, as NAMESPACE/NAME.
  std::vector<KeptNode> kept;
  std::vector<Reason> blockers;  ///< Each has an object's key as its subject.
  LowerBound lowerBound;
  std::optional<int64_t> surge;
  int64_t trials = 0;  ///< In how many ways of choosing nodes the steps have held.
  std::optional<CostChange> costChange;
  Gaps gaps;
};

}  // namespace allot::plans
