#include "core/placement/scale_in.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "core/placement/split.h"

namespace allot {
namespace {

/// The cost of a pod in the first subset. All others are lower.
constexpr int64_t kTopCost = 1'000'000'000;
/// The last three digits of a cost tell the subsets apart.
constexpr int64_t kRanks = 1000;

/// For each workload, the revision that is being rolled out, which is that of its newest pod.
ByName<std::string_view> newestRevisions(const std::vector<const Pod*>& pods) {
  const auto newness = [](const Pod* pod) {
    return std::tuple(pod->scheduling.created, !pod->scheduling.ready, revisionOf(*pod));
  };
  ByName<const Pod*> newest;
  for (const Pod* pod : pods) {
    const Pod*& known = newest[pod->owner.name];
    if (known == nullptr || newness(known) < newness(pod)) known = pod;
  }
  ByName<std::string_view> revisions;
  for (const auto& [owner, pod] : newest) revisions[owner] = revisionOf(*pod);
  return revisions;
}

/// With keepRatio, a subset's Nth pod is due once the workload has N / ratio pods. The pod that is due last goes first.
int64_t ratioPenalty(const Policy& policy, size_t subset, int64_t ordinal) {
  const double dueAt = static_cast<double>(ordinal) / shareOf(policy, subset);
  return std::min(std::llround(dueAt * 10), 900'000LL) * kRanks;
}

}  // namespace

bool belongsTo(const Pod& pod, const Workload& workload) {
  if (pod.ns != workload.meta.ns) return false;
  return workload.selector.empty() ? pod.owner == workload.identity() : matches(workload.selector, pod.labels);
}

std::vector<const Pod*> existingPods(const Snapshot& snapshot, const Workload& workload) {
  std::vector<const Pod*> pods;
  if (workload.meta.kind == "Pod") {
    const Pod* pod = snapshot.pod(workload.meta.ns, workload.meta.name);
    if (pod != nullptr && pod->active()) pods.push_back(pod);
    return pods;
  }
  for (const PodPtr& pod : snapshot.podsIn(workload.meta.ns)) {
    if (pod->active() && belongsTo(*pod, workload)) pods.push_back(pod.get());
  }
  return pods;
}

bool followsDeletionCost(const Owner& workload) {
  return std::ranges::count(
             std::array{"CloneSet", "Deployment", "DeploymentConfig", "ReplicaSet", "ReplicationController", "Rollout"},
             workload.kind) > 0;
}

int64_t deletionCostOf(const Policy& policy, const PlaceInPolicy& place) {
  const int64_t rank = place.rank.value_or(static_cast<int64_t>(place.subset.value_or(kRanks - 1)));
  // The last subset is scaled in first.
  int64_t cost = kTopCost - rank;
  if (place.oldRevision) {
    // An old revision leaves the first subset first, so that room comes free where the new pods want it.
    cost = place.subset ? kTopCost - kRanks + rank : 1;
  } else if (policy.keepRatio && place.subset) {
    cost -= ratioPenalty(policy, *place.subset, place.ordinal);
  }
  if (place.placedByPolicy) return cost;
  // A pod that the policy never placed gets a negative cost, and so goes before all that it did place.
  return place.subset ? cost - kTopCost - 1 : -kTopCost;
}

std::map<const Pod*, int64_t> deletionCosts(const Snapshot& snapshot, const Policy& policy,
                                            const std::vector<const Pod*>& pods) {
  const auto newest = newestRevisions(pods);
  std::map<const Pod*, int64_t> costs;
  std::map<std::pair<std::string, size_t>, int64_t> podsSoFar;  // By workload and subset.
  for (const Pod* pod : pods) {
    const std::optional<size_t> subset = subsetOf(policy, *pod, snapshot.node(pod->node));
    const Assignment* assignment = assignmentUnder(policy, *pod);
    PlaceInPolicy place{.subset = subset,
                        .placedByPolicy = assignment != nullptr,
                        .oldRevision = revisionOf(*pod) != newest.at(pod->owner.name)};
    if (assignment != nullptr) place.rank = assignment->rank;
    if (subset && !place.oldRevision) place.ordinal = ++podsSoFar[{pod->owner.name, *subset}];
    costs[pod] = deletionCostOf(policy, place);
  }
  return costs;
}

std::optional<int64_t> ordinalOf(const Pod& pod) {
  const size_t dash = pod.name.rfind('-');
  return dash == std::string::npos ? std::nullopt : parseInteger(pod.name.substr(dash + 1));
}

}  // namespace allot
