#include "core/placement/split.h"

#include <cmath>

namespace allot {
namespace {

constexpr int64_t kTopCost = 1'000'000'000, kRanks = 1000;

bool isAssigned(const Policy& policy, const Pod& pod) {
  return pod.scheduling.assignment && pod.scheduling.assignment->policy == policy.meta.name;
}

/// For each Deployment, the revision that is coming in: that of its newest pod.
ByName<std::string_view> incomingRevisions(const std::vector<const Pod*>& pods) {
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

}  // namespace

std::optional<size_t> subsetOf(const Policy& policy, const Pod& pod, const Node* node) {
  const auto& subsets = policy.subsets;
  auto found = isAssigned(policy, pod) ? std::ranges::find(subsets, pod.scheduling.assignment->subset, &Subset::name)
                                       : subsets.end();
  if (found == subsets.end() && node != nullptr)
    found = std::ranges::find_if(subsets, [&](const Subset& subset) { return matches(subset.nodes, node->labels); });
  return found == subsets.end() ? std::nullopt : std::optional(found - subsets.begin());
}

bool isFull(const Subset& subset, int64_t pods, int64_t total) {
  if (subset.maxReplicas && pods >= *subset.maxReplicas) return true;
  return subset.ratio &&
         static_cast<__int128>(pods) * Ratio::kOne >= static_cast<__int128>(subset.ratio->parts) * total;
}

std::string_view revisionOf(const Pod& pod) {
  const std::string* hash = pod.owner.kind == "Deployment" ? lookup(pod.labels, "pod-template-hash") : nullptr;
  return hash == nullptr ? std::string_view() : *hash;
}

void Split::count(const Pod& pod, std::optional<size_t> subset, bool waiting, int change) {
  const std::string revision(revisionOf(pod));
  Counts& counts = byRevision_[{revision.empty() ? "" : pod.owner.name, revision}];
  counts.pods.resize(subsets_);
  counts.waiting.resize(subsets_);
  counts.total += change;
  if (subset) counts.pods[*subset] += change;
  if (subset && waiting) counts.waiting[*subset] += change;
}

Split::Counts Split::seenBy(const Pod& pod) const {
  Counts sum{0, std::vector<int64_t>(subsets_), std::vector<int64_t>(subsets_)};
  const std::string_view revision = revisionOf(pod);
  for (const auto& [key, counts] : byRevision_) {
    if (!revision.empty() && key.first == pod.owner.name && key.second != revision) continue;
    sum.total += counts.total;
    for (size_t i = 0; i < subsets_; ++i) {
      sum.pods[i] += counts.pods[i];
      sum.waiting[i] += counts.waiting[i];
    }
  }
  return sum;
}

std::vector<const Pod*> podsOf(const Snapshot& snapshot, const Policy& policy) {
  std::vector<const Pod*> pods;
  for (const PodPtr& pod : snapshot.podsIn(policy.meta.ns)) {
    if (pod->active() && policy.selects(*pod) && policyFor(snapshot.all<Policy>().seenSoFar(), *pod) == &policy)
      pods.push_back(pod.get());
  }
  std::ranges::stable_sort(pods, {}, [](const Pod* pod) { return pod->scheduling.created; });
  return pods;
}

std::map<const Pod*, int64_t> deletionCosts(const Snapshot& snapshot, const Policy& policy,
                                            const std::vector<const Pod*>& pods) {
  const auto incoming = incomingRevisions(pods);
  std::map<const Pod*, int64_t> costs;
  std::map<std::pair<std::string, size_t>, int64_t> seats;  // By owner and subset.
  for (const Pod* pod : pods) {
    const auto subset = subsetOf(policy, *pod, snapshot.node(pod->node));
    const bool assigned = isAssigned(policy, *pod);
    const int64_t rank =
        assigned ? pod->scheduling.assignment->rank : static_cast<int64_t>(subset.value_or(kRanks - 1));
    int64_t cost = kTopCost - rank;
    if (revisionOf(*pod) != incoming.at(pod->owner.name)) {
      cost =
          subset ? kTopCost - kRanks + rank : 1;  // First subset first, so that room frees where the new pods want it.
    } else if (policy.keepRatio && subset) {
      // The Nth pod of a subset is due once the workload has N / ratio pods; the last to be due goes first.
      const double due = static_cast<double>(++seats[{pod->owner.name, *subset}]) / shareOf(policy, *subset);
      cost -= std::min(std::llround(due * 10), 900'000LL) * kRanks;
    }
    costs[pod] = assigned ? cost : cost - kTopCost - 1;  // Below 0, and so below every pod that we placed.
    if (!assigned && !subset) costs[pod] = -kTopCost;
  }
  return costs;
}

Pod replacementOf(const Pod& pod) {
  Pod fresh = pod;
  fresh.node.clear();
  fresh.scheduling = {.created = pod.scheduling.created, .controllerKind = pod.scheduling.controllerKind};
  if (const auto& assignment = pod.scheduling.assignment) {
    auto constraints = std::make_shared<Constraints>(*pod.constraints);
    const auto dropLast = [](auto& list, int64_t count) {
      list.resize(std::max<int64_t>(std::ssize(list) - count, 0));
    };
    dropLast(constraints->tolerations, assignment->addedTolerations);
    for (NodeSelectorTerm& term : constraints->nodeAffinity) dropLast(term.labels, assignment->addedExpressions);
    std::erase_if(constraints->nodeAffinity,
                  [](const NodeSelectorTerm& term) { return term.labels.empty() && term.fields.empty(); });
    fresh.constraints = std::move(constraints);
  }
  return fresh;
}

std::vector<int64_t> idealSplit(const Policy& policy, int64_t total) {
  std::vector<int64_t> pods(policy.subsets.size());
  for (int64_t placed = 1; placed <= total; ++placed) {
    size_t i = 0;
    while (i < pods.size() && isFull(policy.subsets[i], pods[i], placed)) ++i;
    if (i < pods.size()) ++pods[i];
  }
  return pods;
}

double shareOf(const Policy& policy, size_t subset) {
  double rest = 1;
  for (const Subset& each : policy.subsets) rest -= each.ratio.value_or(Ratio()).toDouble();
  const auto& ratio = policy.subsets[subset].ratio;
  return std::max(ratio ? ratio->toDouble() : rest, 0.01);
}

}  // namespace allot
