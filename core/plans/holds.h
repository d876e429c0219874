#pragma once

#include "core/model/kinds/domain.h"
#include "core/plans/model.h"
#include "core/scheduler/budgets.h"

namespace allot::plans {

/// Finds what forbids an eviction or a removal, wherever the pods would go. Each reason has an object's key as its
/// subject.
class Holds {
 public:
  /// Both must outlive it.
  Holds(ClusterModel& model, Gaps& gaps);

  /// What forbids evicting the pod, if each pod before it has become ready again.
  std::vector<Reason> ofPod(const Pod& pod);
  /// What forbids draining a node that another will replace.
  std::vector<Reason> ofDrain(NodeId id);
  /// What forbids doing without the node.
  std::vector<Reason> ofRemoval(NodeId id);

 private:
  void addHoldsOfBudgets(const Pod& pod, std::vector<Reason>& holds);

  ClusterModel& model_;
  const Snapshot& snapshot_;
  Gaps& gaps_;
  const std::vector<Domain> domains_;
  const bool hasClusterAutoscaler_;
  BudgetIndex budgets_;
  std::map<const DisruptionBudget*, BudgetStatus> statuses_;
  ByName<int64_t> nodesByStaticManifest_;
};

/// Whether the pod could come back to a node that is cordoned.
bool toleratesCordon(const Pod& pod);
/// A no that rests on such a hold is not certain. This notes that in `gaps`.
void doubtNoIfUnsure(const std::vector<Reason>& holds, Gaps& gaps);

}  // namespace allot::plans
