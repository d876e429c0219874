#include "core/placement/what_if/drain.h"

#include <algorithm>
#include <set>

#include "core/model/notice_codes.h"
#include "core/placement/autoscaler.h"
#include "core/scheduler/budgets.h"
#include "shared/base/cancellation.h"
#include "shared/base/error.h"
#include "shared/base/spelling.h"

namespace allot {
namespace {

bool hasController(const Pod& pod) { return pod.owner.kind != "Pod"; }

/// The eviction API asks no budget about a pod that has not started.
bool passesEveryBudget(const Pod& pod) { return pod.phase == "Pending"; }

/// The pods of one budget that a drain has to evict.
struct Leaving {
  struct Count {
    int64_t pods = 0;
    int64_t returning = 0;  ///< Those whose replacement gets a node.
  };
  Count ready;
  Count unready;
  Count unguarded;  ///< Those that the budget lets go whatever its state.

  int64_t pods() const { return ready.pods + unready.pods + unguarded.pods; }
  int64_t returning() const { return ready.returning + unready.returning + unguarded.returning; }
};

enum class UnreadyPods { StayUnready, Recover };

/// Whether all of them can be evicted in the end. Each pod that becomes ready elsewhere frees the budget for the next.
bool letsAllGo(const BudgetStatus& status, const Leaving& leaving, UnreadyPods replacements) {
  const bool recover = replacements == UnreadyPods::Recover;
  int64_t spare = status.disruptionsAllowed > 0 ? status.disruptionsAllowed
                                                : std::min<int64_t>(status.currentHealthy - status.desiredHealthy, 0);
  if (recover) spare += leaving.unguarded.returning;
  if (leaving.unready.pods > 0) {
    // An unready pod may go while the budget is met. A budget that asks for no pod treats it as a ready one.
    if (spare < (status.desiredHealthy > 0 ? 0 : 1)) return false;
    if (recover) spare += leaving.unready.returning;
  }
  return leaving.ready.pods == 0 || (spare > 0 && leaving.ready.pods <= spare + leaving.ready.returning);
}

std::optional<Reason> blockerOf(const Snapshot& snapshot, const DisruptionBudget& budget, const Leaving& leaving,
                                Gaps& gaps) {
  const BudgetStatus status = statusOf(snapshot, budget);
  if (letsAllGo(status, leaving, UnreadyPods::StayUnready)) return std::nullopt;
  if (letsAllGo(status, leaving, UnreadyPods::Recover)) {
    gaps.note(attributedTo(budget.meta.ref(),
                           {notice::kNotModelled, std::nullopt,
                            "it lets the drain finish only if the replacements of its unready pods become ready"}));
    return std::nullopt;
  }
  return Reason(reason::kBudgetExhausted, budget.meta.key(),
                fmt::format("it allows {}; of its pods {} must go, and {} would run elsewhere",
                            counted(status.disruptionsAllowed, "disruption"), leaving.pods(), leaving.returning()));
}

[[noreturn]] void failForNoNode(const Snapshot& snapshot, const std::string& wanted) {
  std::vector<std::string> names;
  for (const auto& entry : snapshot.nodes()) names.push_back(entry.first);
  const std::string closest = closestName(wanted, names);
  fail(Fault::NotFound, "no node has the name or the labels {}{}", quote(wanted),
       closest.empty() ? "" : fmt::format("; did you mean {}?", quote(closest)));
}

}  // namespace

std::vector<std::string> nodesCalled(const Snapshot& snapshot, const std::vector<std::string>& wanted) {
  std::set<std::string> nodes;
  for (const std::string& what : wanted) {
    if (snapshot.node(what) != nullptr) {
      nodes.insert(what);
      continue;
    }
    const Selector selector = parseSelector(what);
    bool found = false;
    for (const auto& [name, node] : snapshot.nodes()) {
      if (selector.empty() || !matches(selector, node->labels)) continue;
      nodes.insert(name);
      found = true;
    }
    if (!found) failForNoNode(snapshot, what);
  }
  return {nodes.begin(), nodes.end()};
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
  std::vector<Reason> blockers;
  std::map<std::string, std::pair<const DisruptionBudget*, Leaving>> byBudget;
  const Known<DisruptionBudget> known = snapshot.all<DisruptionBudget>();
  BudgetIndex index(known.seenSoFar());
  for (const Pod* pod : evicted) {
    throwIfCancelled();
    if (!hasController(*pod)) {
      blockers.emplace_back(reason::kNoController, pod->ref().key(),
                            "no controller would make it again, so a drain needs --force");
    }
    if (passesEveryBudget(*pod) && !known.health().complete()) continue;

    gaps.note(DisruptionBudget::kKind, known.health());
    const std::vector<const DisruptionBudget*> budgets = index.covering(*pod);
    for (const DisruptionBudget* budget : budgets) {
      Leaving& leaving = byBudget.try_emplace(budget->meta.key(), budget, Leaving()).first->second.second;
      const bool isReady = pod->scheduling.countsAsReady();
      Leaving::Count* count = isReady ? &leaving.ready : &leaving.unready;
      if (passesEveryBudget(*pod) || (!isReady && budget->alwaysAllowsUnready)) count = &leaving.unguarded;
      ++count->pods;
      if (hasController(*pod) && !stayPending.contains(pod->key())) ++count->returning;
    }
    if (budgets.size() > 1 && !passesEveryBudget(*pod)) {
      blockers.emplace_back(reason::kSeveralBudgets, pod->ref().key(),
                            "it is in more than one disruption budget, which makes its eviction fail");
    }
  }
  for (const auto& [key, entry] : byBudget) {
    if (std::optional<Reason> blocker = blockerOf(snapshot, *entry.first, entry.second, gaps))
      blockers.push_back(std::move(*blocker));
  }
  return blockers;
}

std::vector<Reason> autoscalerHolds(const Snapshot& snapshot, const std::vector<std::string>& nodes) {
  const bool hasClusterAutoscaler = runsClusterAutoscaler(snapshot);
  std::vector<Reason> holds;
  const auto holdForKarpenter = [&](const std::string& key) {
    holds.emplace_back(reason::kDoNotDisrupt, key, "it has karpenter.sh/do-not-disrupt, so Karpenter leaves the node");
  };
  for (const std::string& name : nodes) {
    const Node& node = *snapshot.node(name);
    if (node.doNotDisrupt) holdForKarpenter("Node/" + name);
    if (node.scaleDownDisabled) {
      holds.emplace_back(
          reason::kScaleDownDisabled, "Node/" + name,
          "it has cluster-autoscaler.kubernetes.io/scale-down-disabled, so the cluster autoscaler leaves it");
    }
    for (const Pod* pod : snapshot.podsOn(name)) {
      if (!pod->active()) continue;
      const std::string key = "Pod/" + pod->key();
      const Scheduling& scheduling = pod->scheduling;
      if (scheduling.doNotDisrupt) holdForKarpenter(key);
      if (pod->isDaemonOrStatic()) continue;
      if (scheduling.safeToEvict == false) {
        holds.emplace_back(
            reason::kNotSafeToEvict, key,
            "it has cluster-autoscaler.kubernetes.io/safe-to-evict: false, so the cluster autoscaler leaves the node");
      } else if (hasClusterAutoscaler && scheduling.hasLocalStorage && !scheduling.safeToEvict) {
        holds.emplace_back(reason::kLocalStorage, key,
                           "it has local storage and is not marked safe-to-evict, so by default the cluster autoscaler "
                           "leaves the node");
      }
    }
  }
  return holds;
}

}  // namespace allot
