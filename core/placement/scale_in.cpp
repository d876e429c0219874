#include "core/placement/scale_in.h"

#include "core/placement/split.h"

namespace allot {

std::vector<const Pod*> existingPods(const Snapshot& snapshot, const Workload& workload) {
  std::vector<const Pod*> pods;
  if (workload.meta.kind == "Pod") {
    if (const Pod* pod = snapshot.pod(workload.meta.ns, workload.meta.name); pod != nullptr && pod->active())
      pods.push_back(pod);
    return pods;
  }
  for (const PodPtr& pod : snapshot.podsIn(workload.meta.ns)) {
    if (pod->active() &&
        (workload.selector.empty() ? pod->owner == workload.identity() : matches(workload.selector, pod->labels)))
      pods.push_back(pod.get());
  }
  return pods;
}

bool followsDeletionCost(const Owner& workload) {
  return workload.kind == "Deployment" || workload.kind == "ReplicaSet" || workload.kind == "ReplicationController";
}

void sortForScaleIn(const Snapshot& snapshot, const Owner& workload, const Policy* policy,
                    std::vector<const Pod*>& pods) {
  if (workload.kind == "StatefulSet") {
    std::ranges::stable_sort(pods, std::greater(),
                             [](const Pod* pod) { return parseInteger(pod->name.substr(pod->name.rfind('-') + 1)); });
    return;
  }
  std::ranges::stable_sort(pods, {}, [](const Pod* pod) { return pod->scheduling.created; });
  auto costs = policy == nullptr ? std::map<const Pod*, int64_t>() : deletionCosts(snapshot, *policy, pods);
  for (const Pod* pod : pods) {
    if (policy == nullptr || pod->scheduling.deletionCostSetByUser)
      costs[pod] = pod->scheduling.deletionCost.value_or(0);
  }
  // As a ReplicaSet: unassigned, Pending and unready pods, then the cheapest, then the newest. A file may say nothing
  // of readiness.
  std::reverse(pods.begin(), pods.end());
  std::ranges::stable_sort(pods, {}, [&](const Pod* pod) {
    return std::tuple(!pod->node.empty(), pod->phase != "Pending",
                      pod->scheduling.ready || !pod->scheduling.seenByScheduler, costs.at(pod));
  });
}

}  // namespace allot
