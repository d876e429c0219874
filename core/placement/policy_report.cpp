#include "core/placement/policy_report.h"

#include <set>

#include "core/placement/scale_in.h"
#include "shared/base/error.h"

namespace allot {

std::string missingReplicas(const Subset& subset, int64_t pods) {
  return subset.maxReplicas ? std::to_string(std::max<int64_t>(*subset.maxReplicas - pods, 0)) : "-";
}

std::vector<PolicyProblem> problemsOfSpec(const Policy& policy) {
  __int128 sum = 0;
  bool someSubsetTakesTheRest = false;
  for (const Subset& subset : policy.subsets) {
    if (subset.maxReplicas == 0) continue;
    sum += subset.ratio.value_or(Ratio()).parts;
    someSubsetTakesTheRest = someSubsetTakesTheRest || !subset.ratio;
  }
  if (someSubsetTakesTheRest || sum >= Ratio::kOne) return {};
  return {{"policy-ratios",
           fmt::format("Its ratios add up to {:g}, and no subset takes the rest",
                       Ratio{static_cast<int64_t>(sum)}.toDouble()),
           "Make the ratios add up to 1, or add a last subset without one: otherwise some pods stay Pending."}};
}

PolicyReport reportOn(const Snapshot& snapshot, const Policy& policy) {
  PolicyReport report{.subsets = std::vector<PolicyReport::OfSubset>(policy.subsets.size()),
                      .problems = problemsOfSpec(policy)};
  std::set<std::string> conflicting, ignoringCosts;
  int64_t podsWithOwnCost = 0;
  for (const PodPtr& pod : snapshot.podsIn(policy.meta.ns)) {
    if (pod->finished() || pod->terminating || pod->isDaemonOrStatic() || !policy.selects(*pod)) continue;
    for (const Policy& other : snapshot.all<Policy>().seenSoFar()) {
      if (&other != &policy && other.selects(*pod))
        conflicting.insert(other.meta.name + (other.isOlderThan(policy) ? " (older)" : " (newer)"));
    }
    if (policyFor(snapshot.all<Policy>().seenSoFar(), *pod) != &policy) continue;
    if (!followsDeletionCost(pod->owner) && pod->owner.kind != "Pod")
      ignoringCosts.insert(pod->owner.kind + " " + pod->owner.name);
    podsWithOwnCost += pod->scheduling.deletionCostSetByUser ? 1 : 0;
    if (pod->planned) continue;
    const auto subset = subsetOf(policy, *pod, snapshot.node(pod->node));
    report.gated += pod->gated() ? 1 : 0;
    report.outside += !subset && !pod->node.empty() ? 1 : 0;
    if (!subset) continue;
    auto& inSubset = report.subsets[*subset];
    ++inSubset.pods;
    inSubset.waiting += pod->node.empty() ? 1 : 0;
    for (const auto& [resource, amount] : pod->effective->requests) inSubset.requested[resource] += amount;
  }
  if (!conflicting.empty()) {
    report.problems.push_back(
        {"policy-conflict",
         "It selects the same pods as " + join({conflicting.begin(), conflicting.end()}, ", ") + "; the older wins",
         "Narrow the selectors, so that each pod has one policy."});
  }
  if (podsWithOwnCost > 0) {
    report.problems.push_back(
        {"policy-deletion-cost",
         fmt::format("{} with a deletion cost of its own, which is left as it is", counted(podsWithOwnCost, "pod")),
         fmt::format("Drop {} from the pod template to have them scaled in by the policy's order.",
                     kDeletionCostAnnotation)});
  }
  if (!ignoringCosts.empty()) {
    report.problems.push_back(
        {"policy-scale-in",
         "Deletion costs mean nothing to " + join({ignoringCosts.begin(), ignoringCosts.end()}, ", "),
         "Its pods are placed by the policy, but only a Deployment scales in by the policy's order."});
  }
  return report;
}

}  // namespace allot
