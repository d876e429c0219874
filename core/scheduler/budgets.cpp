#include "core/scheduler/budgets.h"

#include <algorithm>
#include <map>

#include "core/model/kinds/workload.h"
#include "shared/base/cancellation.h"

namespace allot {
namespace {

/// `text` is a number, or a percentage of `pods`. Percentages round up, as in Kubernetes.
int64_t scaledCount(std::string_view text, int64_t pods) {
  if (!text.ends_with('%')) return parseInteger(text).value_or(0);
  const int64_t percentage = parseInteger(text.substr(0, text.size() - 1)).value_or(0);
  return (percentage * pods + 99) / 100;
}

/// The replicas that the controllers of these pods want. A bare pod adds nothing. It is 0 if a controller has no scale,
/// because the disruption controller then allows no disruption.
int64_t expectedScale(const Snapshot& snapshot, const std::string& ns, const std::vector<const Pod*>& pods) {
  std::map<std::pair<std::string, std::string>, int64_t> activeByOwner;
  for (const Pod* pod : pods) {
    const std::string& kind = pod->owner.kind;
    if (kind == "DaemonSet" || kind == "Job" || kind == "CronJob") return 0;
    if (kind != "Pod") activeByOwner[{kind, pod->owner.name}] += pod->active() ? 1 : 0;
  }
  int64_t scale = 0;
  for (const auto& [owner, active] : activeByOwner) {
    const Workload* workload = workloadsOfKind(snapshot, owner.first).seenSoFar().find(ns, owner.second);
    const bool isStated = workload != nullptr && workload->statesReplicas && workload->tasks.size() == 1;
    scale += isStated ? workload->tasks.front().replicas : active;
  }
  return scale;
}

bool covers(const DisruptionBudget& budget, const Pod& pod) {
  return pod.ns == budget.meta.ns && budget.selector && matches(*budget.selector, pod.labels);
}

}  // namespace

const BudgetIndex::InNamespace& BudgetIndex::inNamespace(const std::string& ns) {
  const auto [entry, isNew] = byNamespace_.try_emplace(ns);
  InNamespace& budgets = entry->second;
  if (!isNew) return budgets;
  for (const DisruptionBudget& budget : budgets_.inNamespace(ns)) {
    if (!budget.selector) continue;
    budgets.index.add(*budget.selector, budgets.all.size());
    budgets.all.push_back(&budget);
  }
  return budgets;
}

std::vector<const DisruptionBudget*> BudgetIndex::covering(const Pod& pod) {
  const InNamespace& budgets = inNamespace(pod.ns);
  std::vector<const DisruptionBudget*> found;
  budgets.index.forEachCandidate(pod.labels, [&](size_t id) {
    if (covers(*budgets.all[id], pod)) found.push_back(budgets.all[id]);
  });
  return found;
}

BudgetStatus statusOf(const Snapshot& snapshot, const DisruptionBudget& budget) {
  if (budget.allowed) return {*budget.allowed, budget.currentHealthy.value_or(0), budget.desiredHealthy.value_or(0)};

  throwIfCancelled();
  BudgetStatus status;
  std::vector<const Pod*> pods;
  for (const PodPtr& pod : snapshot.podsIn(budget.meta.ns)) {
    if (!covers(budget, *pod)) continue;
    pods.push_back(pod.get());
    if (pod->active() && !pod->node.empty() && pod->scheduling.countsAsReady()) ++status.currentHealthy;
  }
  const bool needsScale = !budget.maxUnavailable.empty() || budget.minAvailable.ends_with('%');
  const int64_t expected = needsScale ? expectedScale(snapshot, budget.meta.ns, pods) : std::ssize(pods);
  status.desiredHealthy = budget.maxUnavailable.empty()
                              ? scaledCount(budget.minAvailable, expected)
                              : std::max<int64_t>(expected - scaledCount(budget.maxUnavailable, expected), 0);
  if (expected > 0) status.disruptionsAllowed = std::max<int64_t>(status.currentHealthy - status.desiredHealthy, 0);
  return status;
}

int64_t disruptionsAllowed(const Snapshot& snapshot, const DisruptionBudget& budget) {
  return statusOf(snapshot, budget).disruptionsAllowed;
}

}  // namespace allot
