#include "core/placement/drain.h"

#include <algorithm>
#include <set>

#include "shared/base/error.h"

namespace allot {
namespace {

/// `text` is a number, or a percentage of `pods`. Percentages round up, as in Kubernetes.
int64_t countOf(std::string_view text, int64_t pods) {
  if (!text.ends_with('%')) return parseInteger(text).value_or(0);
  const int64_t percentage = parseInteger(text.substr(0, text.size() - 1)).value_or(0);
  return (percentage * pods + 99) / 100;
}

bool covers(const DisruptionBudget& budget, const Pod& pod) {
  return pod.ns == budget.meta.ns && budget.selector && matches(*budget.selector, pod.labels);
}

bool hasController(const Pod& pod) { return pod.owner.kind != "Pod"; }

int64_t desiredHealthy(const DisruptionBudget& budget, int64_t expectedPods) {
  if (!budget.maxUnavailable.empty()) return expectedPods - countOf(budget.maxUnavailable, expectedPods);
  return budget.minAvailable.empty() ? 0 : countOf(budget.minAvailable, expectedPods);
}

/// It comes from the budget's status. A budget in a file has none, so it is worked out as the controller would.
int64_t disruptionsAllowed(const Snapshot& snapshot, const DisruptionBudget& budget) {
  if (budget.allowed) return *budget.allowed;
  int64_t expected = 0;
  int64_t healthy = 0;
  for (const PodPtr& pod : snapshot.podsIn(budget.meta.ns)) {
    if (!pod->active() || !covers(budget, *pod)) continue;
    ++expected;
    // A pod in a file may have no conditions at all. It then counts as ready.
    if (!pod->node.empty() && (pod->scheduling.ready || !pod->scheduling.seenByScheduler)) ++healthy;
  }
  return std::max<int64_t>(healthy - desiredHealthy(budget, expected), 0);
}

}  // namespace

std::vector<std::string> nodesToDrain(const Snapshot& snapshot, const std::string& what) {
  if (snapshot.node(what) != nullptr) return {what};
  const Selector selector = within("drain", [&] { return parseSelector(what); });
  std::vector<std::string> nodes;
  for (const auto& [name, node] : snapshot.nodes()) {
    if (!selector.empty() && matches(selector, node->labels)) nodes.push_back(name);
  }
  if (nodes.empty()) fail(Fault::NotFound, "drain: no node has the name or the labels {}", quote(what));
  return nodes;
}

std::vector<const Pod*> evictedFrom(const Snapshot& snapshot, const std::vector<std::string>& nodes) {
  std::vector<const Pod*> pods;
  for (const auto& node : nodes) {
    for (const Pod* pod : snapshot.podsOn(node)) {
      if (pod->active() && !pod->isDaemonOrStatic()) pods.push_back(pod);
    }
  }
  return pods;
}

std::vector<Reason> drainBlockers(const Snapshot& snapshot, Gaps& gaps, const std::vector<const Pod*>& evicted,
                                  const std::vector<Placement>& placements) {
  std::set<std::string> stayPending;
  for (const Placement& placement : placements) {
    for (const PodPlacement& pending : placement.pending) stayPending.insert(placement.ns + "/" + pending.pod);
  }
  const Index<DisruptionBudget> budgets = snapshot.all<DisruptionBudget>().notingGap(gaps);
  std::vector<Reason> blockers;
  for (const Pod* pod : evicted) {
    if (!hasController(*pod))
      blockers.emplace_back(reason::kNoController, "Pod/" + pod->key(),
                            "no controller would make it again, so a drain needs --force");
    if (std::ranges::count_if(budgets, [&](const DisruptionBudget& budget) { return covers(budget, *pod); }) > 1) {
      blockers.emplace_back(reason::kSeveralBudgets, "Pod/" + pod->key(),
                            "it is in more than one disruption budget, which makes its eviction fail");
    }
  }
  for (const DisruptionBudget& budget : budgets) {
    int64_t leaving = 0, returning = 0;
    for (const Pod* pod : evicted) {
      if (!covers(budget, *pod)) continue;
      ++leaving;
      if (hasController(*pod) && !stayPending.contains(pod->key())) ++returning;
    }
    if (leaving == 0) continue;
    // Each pod that comes back elsewhere frees the budget for the next.
    const int64_t allowed = disruptionsAllowed(snapshot, budget);
    if (allowed > 0 && leaving <= allowed + returning) continue;
    blockers.emplace_back(reason::kBudgetExhausted, budget.meta.key(),
                          fmt::format("it allows {}; of its pods {} must go, and {} would run elsewhere",
                                      counted(allowed, "disruption"), leaving, returning));
  }
  return blockers;
}

}  // namespace allot
