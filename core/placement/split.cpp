#include "core/placement/split.h"

#include <algorithm>

namespace allot {
namespace {

template <class T>
void dropLast(std::vector<T>& list, int64_t count) {
  list.resize(std::max<int64_t>(std::ssize(list) - count, 0));
}

}  // namespace

std::vector<const Pod*> podsOf(const Snapshot& snapshot, const Policy& policy) {
  const Index<Policy> policies = snapshot.all<Policy>().seenSoFar();
  std::vector<const Pod*> pods;
  for (const PodPtr& pod : snapshot.podsIn(policy.meta.ns)) {
    if (pod->active() && policy.selects(*pod) && policyFor(policies, *pod) == &policy) pods.push_back(pod.get());
  }
  std::ranges::stable_sort(pods, {}, [](const Pod* pod) { return pod->scheduling.created; });
  return pods;
}

const Assignment* assignmentUnder(const Policy& policy, const Pod& pod) {
  const Boxed<Assignment>& assignment = pod.scheduling.assignment;
  return assignment && assignment->policy == policy.meta.name ? &*assignment : nullptr;
}

std::optional<size_t> subsetOf(const Policy& policy, const Pod& pod, const Node* node) {
  const std::vector<Subset>& subsets = policy.subsets;
  if (const Assignment* assignment = assignmentUnder(policy, pod)) {
    const auto named = std::ranges::find(subsets, assignment->subset, &Subset::name);
    if (named != subsets.end()) return named - subsets.begin();
  }
  for (size_t i = 0; node != nullptr && i < subsets.size(); ++i) {
    if (matches(subsets[i].nodes, node->labels)) return i;
  }
  return std::nullopt;
}

bool isFull(const Subset& subset, int64_t pods, int64_t total) {
  if (subset.maxReplicas && pods >= *subset.maxReplicas) return true;
  if (!subset.ratio) return false;
  return static_cast<__int128>(pods) * Ratio::kOne >= static_cast<__int128>(subset.ratio->parts) * total;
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
  const std::optional<Ratio>& ratio = policy.subsets[subset].ratio;
  return std::max(ratio ? ratio->toDouble() : rest, 0.01);
}

ConstraintsPtr constraintsInSubset(const Pod& pod, const Subset& subset) {
  auto constraints = std::make_shared<Constraints>(*pod.constraints);
  constraints->nodeAffinity = withRequirements(constraints->nodeAffinity, subset.nodes);
  for (const Toleration& toleration : subset.tolerations) {
    if (std::ranges::count(constraints->tolerations, toleration) == 0) constraints->tolerations.push_back(toleration);
  }
  return constraints;
}

Pod replacementOf(const Pod& pod) {
  Pod replacement = pod;
  replacement.node.clear();
  const Scheduling& old = pod.scheduling;
  replacement.scheduling = {.created = old.created,
                            .controllerKind = old.controllerKind,
                            .controllerName = old.controllerName,
                            .priorityClass = old.priorityClass,
                            .mayPreempt = old.mayPreempt,
                            .hasDeadline = old.hasDeadline};
  if (const Boxed<Assignment>& assignment = pod.scheduling.assignment) {
    auto constraints = std::make_shared<Constraints>(*pod.constraints);
    dropLast(constraints->tolerations, assignment->addedTolerations);
    for (NodeSelectorTerm& term : constraints->nodeAffinity) dropLast(term.labels, assignment->addedExpressions);
    std::erase_if(constraints->nodeAffinity,
                  [](const NodeSelectorTerm& term) { return term.labels.empty() && term.fields.empty(); });
    replacement.constraints = std::move(constraints);
  }
  return replacement;
}

std::string_view revisionOf(const Pod& pod) {
  const std::string* hash = nullptr;
  if (pod.owner.kind == "Deployment") hash = lookup(pod.labels, "pod-template-hash");
  if (pod.owner.kind == "Rollout") hash = lookup(pod.labels, "rollouts-pod-template-hash");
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
    const bool isOtherRevision = !revision.empty() && key.first == pod.owner.name && key.second != revision;
    if (isOtherRevision) continue;
    sum.total += counts.total;
    for (size_t i = 0; i < subsets_; ++i) {
      sum.pods[i] += counts.pods[i];
      sum.waiting[i] += counts.waiting[i];
    }
  }
  return sum;
}

}  // namespace allot
