#include "core/placement/enforcement.h"

#include <algorithm>
#include <deque>
#include <map>

#include "core/model/notice_codes.h"
#include "core/placement/scale_in.h"

namespace allot {
namespace {

/// These are the only pods that Allot ever deletes. They run nowhere, and their controller creates them again.
bool isReplaceable(const Pod& pod) {
  const Scheduling& state = pod.scheduling;
  const bool isRecreated = state.controllerKind == "ReplicaSet" || state.controllerKind == "StatefulSet";
  return pod.active() && pod.node.empty() && state.unschedulable && state.assignment && state.gates.empty() &&
         isRecreated;
}

bool lacksAKind(const Gaps& gaps) {
  return std::ranges::any_of(gaps.unknowns(), [](const Notice& gap) { return gap.code == notice::kKindIncomplete; });
}

/// A pod waits for as long as a kind that its subset depends on is incomplete, because a release can't be undone.
/// `gaps` are those of the scheduler.
void findReleases(std::vector<const Pod*> gated, size_t maxReleases, const ClusterState& cluster,
                  PolicyScheduler& scheduler, Gaps& gaps, PlacementActions& actions) {
  const Gaps ofEveryPod = gaps;
  std::ranges::stable_sort(gated, {}, [](const Pod* pod) { return pod->scheduling.created; });
  for (const Pod* pod : gated) {
    if (actions.releases.size() == maxReleases) return;
    Decision decision;
    if (scheduler.policyFor(*pod) != nullptr) {
      gaps = ofEveryPod;
      decision = scheduler.decide(*pod);
      if (lacksAKind(gaps)) continue;
      scheduler.assume(*pod, decision);
    }
    if (decision.policy != nullptr && !decision.subset) {
      actions.held.emplace_back(pod, decision);
      continue;
    }
    actions.releases.push_back({pod, decision, decision.node ? cluster.node(*decision.node).name : "",
                                scheduler.constraintsFor(*pod, decision.chosenSubset())});
  }
}

/// The scheduler is left with pointers into `replacementPods`.
void findReplacements(const std::vector<const Pod*>& unschedulable, Simulation& simulation, PolicyScheduler& scheduler,
                      std::deque<Pod>& replacementPods, PlacementActions& actions) {
  for (const Pod* pod : unschedulable) {
    const std::optional<Decision> current = scheduler.placeOf(*pod);
    if (!current || current->policy == nullptr) continue;
    // If it fits where it is, either the scheduler has yet to try it again, or something that Allot doesn't model
    // stops it. That would stop a new pod too.
    if (!simulation.feasibleNodes(*pod).empty()) continue;

    scheduler.forget(*pod);
    const Pod& replacement = replacementPods.emplace_back(replacementOf(*pod));
    const Decision decision = scheduler.decide(replacement);
    const Subset* subset = current->chosenSubset();
    const bool timedOut = subset != nullptr && scheduler.passedOver().contains(keyOf(*current->policy, *subset));
    const bool getsOtherSubset = decision.subset && decision.subset != current->subset;
    if (getsOtherSubset && (decision.node || timedOut)) {
      scheduler.assume(replacement, decision);
      actions.replacements.emplace_back(pod, decision);
    } else {
      scheduler.assume(*pod, *current);
    }
  }
}

/// A pod that is about to be released counts as if it had its assignment already.
void findCosts(const Snapshot& snapshot, const Policy& policy, PlacementActions& actions) {
  std::map<const Pod*, PlacementActions::Release*> releaseOf;
  for (PlacementActions::Release& release : actions.releases) releaseOf[release.pod] = &release;

  const std::vector<const Pod*> pods = podsOf(snapshot, policy);
  std::vector<const Pod*> afterRelease = pods;
  std::deque<Pod> releasedPods;
  for (const Pod*& pod : afterRelease) {
    if (!releaseOf.contains(pod)) continue;
    const Decision& decision = releaseOf[pod]->decision;
    Pod& released = releasedPods.emplace_back(*pod);
    released.scheduling.assignment = Assignment{policy.meta.name, std::string(decision.subsetName()),
                                                static_cast<int64_t>(decision.subset.value_or(0))};
    pod = &released;
  }

  const auto costs = deletionCosts(snapshot, policy, afterRelease);
  for (size_t i = 0; i < pods.size(); ++i) {
    const Pod* pod = pods[i];
    const int64_t cost = costs.at(afterRelease[i]);
    if (pod->scheduling.deletionCostSetByUser) continue;
    if (releaseOf.contains(pod)) {
      releaseOf[pod]->cost = cost;
    } else if (!pod->node.empty() && followsDeletionCost(pod->owner) && pod->scheduling.deletionCost != cost) {
      actions.costs.emplace_back(pod, cost);
    }
  }
}

}  // namespace

PlacementActions placementActionsFor(const Snapshot& snapshot, std::set<std::string> passedOver, size_t maxReleases) {
  PlacementActions actions;
  const std::optional<Index<Policy>> policies = snapshot.all<Policy>().ifComplete();
  if (!policies) return actions;

  std::vector<const Pod*> gated;
  std::vector<const Pod*> unschedulable;
  for (const PodPtr& pod : snapshot.pods()) {
    if (pod->gated() && pod->active()) gated.push_back(pod.get());
    if (isReplaceable(*pod)) unschedulable.push_back(pod.get());
  }
  if (!gated.empty() || !unschedulable.empty()) {
    Gaps gaps;
    std::deque<Pod> replacementPods;
    Simulation simulation(snapshot, gaps);
    PolicyScheduler scheduler(snapshot, gaps, simulation, std::move(passedOver));
    findReleases(std::move(gated), maxReleases, simulation.cluster(), scheduler, gaps, actions);
    if (actions.releases.empty()) findReplacements(unschedulable, simulation, scheduler, replacementPods, actions);
    if (!gaps.empty()) actions.replacements.clear();
    actions.passedOver = scheduler.passedOver();
  }
  for (const Policy& policy : *policies) findCosts(snapshot, policy, actions);
  return actions;
}

bool isExempt(const Pod& pod, std::string_view ownNamespace) {
  return pod.ns == "kube-system" || pod.ns == ownNamespace || pod.isDaemonOrStatic() || !pod.node.empty();
}

}  // namespace allot
