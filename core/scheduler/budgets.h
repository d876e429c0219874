#pragma once

#include "core/model/kinds/builtin.h"
#include "core/model/snapshot.h"
#include "core/scheduler/framework/selector_index.h"

namespace allot {

struct BudgetStatus {
  int64_t disruptionsAllowed = 0;
  int64_t currentHealthy = 0;
  int64_t desiredHealthy = 0;
};

/// Finds the budgets that select a pod, without going through all of its namespace.
class BudgetIndex {
 public:
  explicit BudgetIndex(Index<DisruptionBudget> budgets) : budgets_(budgets) {}

  /// In no order. An empty selector selects the whole namespace.
  std::vector<const DisruptionBudget*> covering(const Pod& pod);

 private:
  struct InNamespace {
    std::vector<const DisruptionBudget*> all;
    SelectorIndex index;
  };

  const InNamespace& inNamespace(const std::string& ns);

  Index<DisruptionBudget> budgets_;
  ByName<InNamespace> byNamespace_;
};

/// What the disruption controller has written. A budget in a manifest has no status, so there it is worked out as the
/// controller would, which reads every pod of the namespace.
BudgetStatus statusOf(const Snapshot& snapshot, const DisruptionBudget& budget);
int64_t disruptionsAllowed(const Snapshot& snapshot, const DisruptionBudget& budget);

}  // namespace allot
