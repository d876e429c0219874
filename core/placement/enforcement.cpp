#include "core/placement/enforcement.h"

#include <deque>

#include "core/placement/scale_in.h"

namespace allot {
namespace {

/// The only pods that may ever be deleted: their controller makes them again, and they run nowhere.
bool isReplaceable(const Pod& pod) {
  const Scheduling& it = pod.scheduling;
  return pod.active() && pod.node.empty() && it.unschedulable && it.assignment && it.gates.empty() &&
         (it.controllerKind == "ReplicaSet" || it.controllerKind == "StatefulSet");
}

void findReplacements(const std::vector<const Pod*>& waiting, Placer& placer, std::deque<Pod>& fresh,
                      PlacementActions& orders) {
  for (const Pod* pod : waiting) {
    const auto seat = placer.seatOf(*pod);
    // One that fits where it is has only to be seen again by the scheduler, or is stuck on something that a new pod
    // would be too.
    if (!seat || seat->policy == nullptr || placer.room().best(*pod)) continue;
    placer.withdraw(*pod);
    const Decision decision = placer.decide(fresh.emplace_back(replacementOf(*pod)));
    const bool timedOut =
        seat->subset && placer.passedOver().contains(keyOf(*seat->policy, seat->policy->subsets[*seat->subset]));
    const bool better = decision.subset && decision.subset != seat->subset && (decision.node || timedOut);
    better ? placer.commit(fresh.back(), decision) : placer.commit(*pod, *seat);
    if (better) orders.replacements.emplace_back(pod, decision);
  }
}

/// With the pods that are being released as they will be.
void findCosts(const Snapshot& snapshot, const Policy& policy, PlacementActions& orders) {
  std::map<const Pod*, PlacementActions::Release*> releasing;
  for (auto& release : orders.releases) releasing[release.pod] = &release;
  std::deque<Pod> released;
  std::vector<const Pod*> pods, originals;
  for (const Pod* pod : podsOf(snapshot, policy)) {
    const Pod* counted = pod;
    if (const auto* release = lookup(releasing, pod)) {
      const Decision& decision = (*release)->decision;
      released.emplace_back(*pod).scheduling.assignment = {policy.meta.name, std::string(decision.subsetName()),
                                                           static_cast<int64_t>(*decision.subset)};
      counted = &released.back();
    }
    pods.push_back(counted);
    originals.push_back(pod);
  }
  const auto costs = deletionCosts(snapshot, policy, pods);
  for (size_t i = 0; i < pods.size(); ++i) {
    const Pod* pod = originals[i];
    const int64_t cost = costs.at(pods[i]);
    if (pod->scheduling.deletionCostSetByUser) continue;
    if (pod != pods[i]) {
      releasing[pod]->cost = cost;
    } else if (!pod->node.empty() && followsDeletionCost(pod->owner) && pod->scheduling.deletionCost != cost) {
      orders.costs.emplace_back(pod, cost);
    }
  }
}

}  // namespace

PlacementActions placementActionsFor(const Snapshot& snapshot, std::set<std::string> passedOver, size_t batch) {
  std::vector<const Pod*> gated, waiting;
  for (const PodPtr& pod : snapshot.pods()) {
    if (pod->gated() && pod->active()) gated.push_back(pod.get());
    if (isReplaceable(*pod)) waiting.push_back(pod.get());
  }
  PlacementActions orders;
  if (!gated.empty() || !waiting.empty()) {
    std::ranges::stable_sort(gated, {}, [](const Pod* pod) { return pod->scheduling.created; });
    Gaps gaps;
    Placer placer(snapshot, gaps, Strategy::LeastRequested, std::move(passedOver));
    for (const Pod* pod : gated) {
      if (orders.releases.size() == batch) break;
      const Decision decision =
          policyFor(snapshot.all<Policy>().seenSoFar(), *pod) == nullptr ? Decision{} : placer.place(*pod);
      if (decision.policy != nullptr && !decision.subset) {
        orders.held.emplace_back(pod, decision);
        continue;
      }
      orders.releases.push_back(
          {pod, decision, decision.node ? placer.room().node(*decision.node).name : "",
           placer.room().within(*pod, decision.subset ? &decision.policy->subsets[*decision.subset] : nullptr)});
    }
    std::deque<Pod> fresh;
    if (orders.releases.empty()) findReplacements(waiting, placer, fresh, orders);
    orders.passedOver = placer.passedOver();
  }
  for (const Policy& policy : snapshot.all<Policy>().seenSoFar()) findCosts(snapshot, policy, orders);
  return orders;
}

bool isExempt(const Pod& pod, std::string_view ownNamespace) {
  return pod.ns == "kube-system" || pod.ns == ownNamespace || pod.isDaemonOrStatic() || !pod.node.empty();
}

}  // namespace allot
