#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/placement/split.h"
#include "core/scheduler/simulation.h"

namespace allot {

/// Where one pod goes, and why.
struct Decision {
  const Policy* policy = nullptr;
  /// With a node, it is the subset of that node. Without one, it is the subset in which the pod waits.
  /// A policy's pod that has neither stays gated.
  std::optional<size_t> subset;
  std::optional<NodeId> node;
  Reasons reasons;                 ///< Why there is no node.
  std::vector<std::string> steps;  ///< For people: why each earlier subset was not chosen.

  /// Null where there is none.
  const Subset* chosenSubset() const { return subset ? &policy->subsets[*subset] : nullptr; }
  std::string_view subsetName() const { return subset ? std::string_view(policy->subsets[*subset].name) : ""; }
};

/// Whether the scheduler can't tell the two apart.
bool areAlike(const Pod& a, const Pod& b);

/// NAMESPACE/POLICY/SUBSET.
std::string keyOf(const Policy& policy, const Subset& subset);

/// Schedules one pod after another in a simulation, within the bounds of their ResourcePolicies. The what-ifs, the
/// forecast and the placement controller all decide through it. While it exists, nothing else may change the
/// simulation.
class PolicyScheduler {
 public:
  /// A pod that has been released but is not bound yet counts in its subset, and is assumed on the node that it would
  /// get. `passedOver` holds the keys of subsets in which a wait for an autoscaler has lately timed out.
  PolicyScheduler(const Snapshot& snapshot, Gaps& gaps, Simulation& simulation, std::set<std::string> passedOver = {});

  /// Changes nothing.
  Decision decide(const Pod& pod);
  /// Counts the pod as the decision says. A pod without a node still counts in its policy. `pod` must outlive this.
  void assume(const Pod& pod, const Decision& decision);
  /// Decides, and assumes the pod.
  Decision schedule(const Pod& pod);
  /// Takes a pod off its node and out of its policy. It may be a pod of the snapshot, or an assumed one.
  void forget(const Pod& pod);
  /// Call it after the simulation's nodes have changed.
  void nodesChanged() { subsetsWithoutRoom_.clear(); }
  /// From now on, a decision doesn't say why there is no node. Finding that out takes a look at every node.
  void omitReasons() { omitsReasons_ = true; }
  /// Where a pod is counted now. Empty where it is counted nowhere.
  std::optional<Decision> placeOf(const Pod& pod) const;

  /// The pod's constraints within `subset`. With a null subset they are its own.
  ConstraintsPtr constraintsFor(const Pod& pod, const Subset* subset);
  const Policy* policyFor(const Pod& pod) const { return allot::policyFor(policies_, pod); }
  const Index<Policy>& policies() const { return policies_; }
  const Split& splitOf(const Policy& policy) const { return splits_.at(&policy); }
  /// The subsets that were given, and those in which a pod has now waited too long.
  const std::set<std::string>& passedOver() const { return passedOver_; }

 private:
  struct AssumedPod {
    const Policy* policy;
    std::optional<size_t> subset;
    std::optional<NodeId> node;
  };
  struct SubsetConstraints {
    ConstraintsPtr own;  ///< It is kept alive because its address is in the key.
    ConstraintsPtr inSubset;
  };

  void assumeExisting(const Snapshot& snapshot, const Policy& policy, const Pod& pod);
  Decision decideWithin(const Policy& policy, const Pod& pod);
  Decision waitIn(size_t subset, const Pod& pod, Decision decision);
  std::optional<NodeId> selectNode(const Pod& pod, const Subset* subset);
  /// For the pod and the subset for which `selectNode` has just found no node.
  const Reasons& whyNoNode(const Pod& pod, const Subset* subset);

  Index<Policy> policies_;
  Simulation& simulation_;
  std::set<std::string> passedOver_;
  std::map<const Policy*, Split> splits_;
  std::unordered_map<const Pod*, AssumedPod> assumed_;
  /// The simulation keeps its results by the address of the constraints, so the same ones must be handed to it again.
  std::map<std::pair<const Constraints*, const Subset*>, SubsetConstraints> subsetConstraints_;
  /// Replicas come in runs. Once one of them fits nowhere in a subset, neither does the next, until some pod moves.
  std::optional<Pod> lastUnschedulable_;
  std::map<const Subset*, std::optional<Reasons>> subsetsWithoutRoom_;
  bool omitsReasons_ = false;
};

}  // namespace allot
