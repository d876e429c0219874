#pragma once

#include "core/plans/trial.h"
#include "core/scheduler/budgets.h"

namespace allot::plans {

/// What happens if the nodes with one value of a label go dark.
struct Outage {
  /// A pod that doesn't run again.
  struct LostPod {
    const Pod* pod = nullptr;
    Reasons reasons;  ///< Empty where no replacement is made at all.
  };
  /// A workload that loses all its replicas, or a budget that is broken.
  struct Harm {
    ObjectRef object;
    bool recovers = false;  ///< It ends once the replacements run.
  };

  std::string name;
  int64_t nodes = 0;
  int64_t pods = 0;
  std::vector<LostPod> pending;
  std::vector<const Pod*> notReplaced;
  std::vector<Harm> workloadsDown;
  std::vector<Harm> budgetsBroken;
  /// By the node to copy: how many more would leave nothing Pending. Empty where no number would.
  std::optional<ByName<int64_t>> nodesNeeded;
  std::optional<CostChange> costOfNodesNeeded;
  Gaps gaps;

  /// Whether nothing stays Pending, and all harm ends.
  bool isSurvived() const;
};

/// The nodes that have the label, by its value.
ByName<NodeSet> nodesByLabel(const ClusterState& cluster, const std::string& label);

class OutageSimulator {
 public:
  explicit OutageSimulator(ClusterModel& model);

  /// In one way of choosing nodes. It leaves `name`, `gaps` and the nodes that are needed empty.
  Outage simulate(const NodeSet& dark, uint32_t seed, bool withReasons = true);
  /// In several ways, with the nodes that it would take.
  Outage judge(const std::string& name, const NodeSet& dark);

 private:
  using Replicas = std::vector<Replica*>;

  Replicas goDark(Trial& trial, const NodeSet& dark, Outage& outage);
  void findHarm(const Replicas& replicas, Outage& outage);
  std::vector<const NodeTemplate*> templatesFor(const NodeSet& dark);
  void findNodesNeeded(const NodeSet& dark, Outage& outage);

  ClusterModel& model_;
  ByName<int64_t> runningByWorkload_;
  BudgetIndex budgets_;
  std::map<const DisruptionBudget*, BudgetStatus> statuses_;
  std::vector<NodeSet> nodeTypes_;  ///< Nodes that differ in nothing but their names, the largest type first.
  std::map<NodeId, NodeTemplate> templates_;
};

/// One for each value of the label among the nodes that match `selector`.
std::vector<Outage> outages(const Snapshot& snapshot, const std::string& label, const Selector& selector);

}  // namespace allot::plans
