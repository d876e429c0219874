#include "core/scheduler/preemption.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <random>
#include <tuple>

#include "core/scheduler/budgets.h"

namespace allot {
namespace {

/// kube-scheduler stops looking once it has this many candidates, or this share of the nodes if that is more.
constexpr size_t kMinCandidateNodes = 100;
constexpr size_t kMinCandidatePercentage = 10;

/// The obstacles that deleting pods can lift. Deleting a pod doesn't free its devices or volumes in kube-scheduler's
/// dry run, so it never preempts for those.
constexpr std::array kResolvableReasons{
    reason::kInsufficient,         reason::kHostPort,   reason::kTopologySpread, reason::kPodAntiAffinity,
    reason::kExistingAntiAffinity, reason::kClaimInUse, reason::kDiskConflict,   reason::kVolumeLimit};

bool isResolvable(const Obstacle& obstacle) { return std::ranges::count(kResolvableReasons, obstacle.reason.code) > 0; }

/// A pod that has not started counts as starting now, which is after every other.
Time startTimeOf(const Pod& pod) { return pod.scheduling.started.value_or(Time::max()); }

bool isMoreImportant(const Pod* a, const Pod* b) {
  if (a->priority != b->priority) return a->priority > b->priority;
  if (startTimeOf(*a) != startTimeOf(*b)) return startTimeOf(*a) < startTimeOf(*b);
  return std::tie(a->ns, a->name) < std::tie(b->ns, b->name);
}

/// What it costs to delete some pods. The members are in the order in which they decide between nodes.
struct PreemptionCost {
  int64_t budgetViolations = 0;
  int64_t highestPriority = 0;
  int64_t prioritySum = 0;
  size_t victims = 0;
  Time startOfMostImportant;

  bool operator<(const PreemptionCost& other) const {
    // A later start is cheaper, so those two change sides.
    return std::tie(budgetViolations, highestPriority, prioritySum, victims, other.startOfMostImportant) <
           std::tie(other.budgetViolations, other.highestPriority, other.prioritySum, other.victims,
                    startOfMostImportant);
  }
};

/// `victims` is not empty, and has the most important first.
PreemptionCost costOf(std::span<const Pod* const> victims, int64_t budgetViolations) {
  // With the offset, a victim of negative priority still adds to the sum.
  constexpr int64_t kPriorityOffset = int64_t{1} << 31;
  PreemptionCost cost{budgetViolations, victims.front()->priority, 0, victims.size(), startTimeOf(*victims.front())};
  for (const Pod* victim : victims) {
    cost.prioritySum += std::clamp(victim->priority, -kPriorityOffset, kPriorityOffset) + kPriorityOffset;
  }
  return cost;
}

struct PreemptionCandidate {
  Preemption preemption;
  PreemptionCost cost;
};

/// Says which deletions would violate a disruption budget. It works out a budget's allowance once, and only if needed.
class BudgetAllowances {
 public:
  explicit BudgetAllowances(const Snapshot& snapshot)
      : snapshot_(snapshot), index_(snapshot.all<DisruptionBudget>().seenSoFar()) {}

  /// For each of `pods`, whether it would violate a budget if it were deleted after those before it.
  std::vector<bool> violations(const std::vector<const Pod*>& pods) {
    std::map<const DisruptionBudget*, int64_t> spent;
    std::vector<bool> violates(pods.size());
    for (size_t i = 0; i < pods.size(); ++i) {
      for (const DisruptionBudget* budget : index_.covering(*pods[i])) {
        if (spends(*pods[i], *budget) && ++spent[budget] > allowanceOf(*budget)) violates[i] = true;
      }
    }
    return violates;
  }

 private:
  /// Unlike the eviction API, kube-scheduler matches no pod to an empty selector, and no selector to a pod without
  /// labels.
  static bool spends(const Pod& pod, const DisruptionBudget& budget) {
    if (pod.labels.empty() || budget.selector->empty()) return false;
    return std::ranges::count(budget.disruptedPods, pod.name) == 0;
  }

  int64_t allowanceOf(const DisruptionBudget& budget) {
    const auto [entry, isNew] = allowed_.try_emplace(&budget);
    if (isNew) entry->second = disruptionsAllowed(snapshot_, budget);
    return entry->second;
  }

  const Snapshot& snapshot_;
  BudgetIndex index_;
  std::map<const DisruptionBudget*, int64_t> allowed_;
};

/// A pod that has preempted waits for its victims to leave, unless its nominated node is of no use any more.
bool waitsForVictims(Simulation& simulation, const PodToPlace& pod) {
  const std::optional<NodeId> node = simulation.cluster().find(pod.pod.scheduling.nominatedNode);
  if (!node) return false;
  const auto isLeavingVictim = [&](const Pod* other) {
    return other->priority < pod.pod.priority && other->terminating && other->scheduling.preempted;
  };
  if (std::ranges::none_of(simulation.cluster().podsOn(*node), isLeavingVictim)) return false;
  const std::vector<Obstacle> obstacles = simulation.diagnose(pod, *node).obstacles().front();
  return obstacles.empty() || isResolvable(obstacles.front());
}

/// Terminating pods are among them, since they hold their room until they are gone.
std::vector<const Pod*> potentialVictimsOn(const ClusterState& cluster, NodeId node, const Pod& pod) {
  std::vector<const Pod*> pods = cluster.podsOn(node);
  std::erase_if(pods, [&](const Pod* other) { return other->priority >= pod.priority; });
  return pods;
}

/// A quick test that spares the dry run on a node where the victims hold less than the pod lacks.
bool couldFreeEnough(const std::vector<const Pod*>& victims, const std::vector<Obstacle>& obstacles) {
  for (const Obstacle& obstacle : obstacles) {
    if (obstacle.reason.code != reason::kInsufficient) continue;
    const std::string& resource = obstacle.reason.subject;
    int64_t missing = obstacle.missing.value;
    for (size_t i = 0; i < victims.size() && missing > 0; ++i) {
      missing -= resource == kPods ? 1 : amountIn(victims[i]->effective->requests, resource).value;
    }
    if (missing > 0) return false;
  }
  return true;
}

/// No choice among these pods costs less than the least important one alone.
PreemptionCost lowestPossibleCost(const std::vector<const Pod*>& potentialVictims) {
  return costOf({&*std::ranges::max_element(potentialVictims, isMoreImportant), 1}, 0);
}

bool fitsInDryRun(Simulation& simulation, const PodToPlace& pod, NodeId node) {
  if (!pod.pod.devices) return simulation.fits(pod, node);
  // The node had devices for the pod at the start. A reprieved pod may take them here, but not in kube-scheduler.
  const Reasons reasons = simulation.diagnose(pod, node).summary();
  return std::ranges::all_of(reasons, [](const auto& entry) { return entry.first.code == reason::kNoDevices; });
}

/// Evicts all potential victims, and then reprieves as many as leave room for the pod: first those that a budget
/// protects, and in each group the most important first. The caller rolls the simulation back.
std::optional<PreemptionCandidate> selectVictims(Simulation& simulation, const PodToPlace& pod, NodeId node,
                                                 std::vector<const Pod*> potentialVictims, BudgetAllowances& budgets) {
  for (const Pod* victim : potentialVictims) simulation.evict(*victim, node);
  if (!fitsInDryRun(simulation, pod, node)) return std::nullopt;

  std::ranges::sort(potentialVictims, isMoreImportant);
  const std::vector<bool> violates = budgets.violations(potentialVictims);
  std::vector<const Pod*> victims;
  int64_t violations = 0;
  for (const bool isProtected : {true, false}) {
    for (size_t i = 0; i < potentialVictims.size(); ++i) {
      if (violates[i] != isProtected) continue;
      simulation.bind(*potentialVictims[i], node);
      if (fitsInDryRun(simulation, pod, node)) continue;
      simulation.evict(*potentialVictims[i], node);
      victims.push_back(potentialVictims[i]);
      if (isProtected) ++violations;
    }
  }
  if (victims.empty()) return std::nullopt;
  std::ranges::sort(victims, isMoreImportant);
  const PreemptionCost cost = costOf(victims, violations);
  return PreemptionCandidate{{node, std::move(victims)}, cost};
}

std::vector<size_t> positionsInOrderOf(uint32_t seed, size_t count) {
  std::vector<size_t> positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  if (seed == 1) std::ranges::reverse(positions);
  if (seed > 1) std::ranges::shuffle(positions, std::minstd_rand(seed));
  return positions;
}

}  // namespace

std::optional<Preemption> findPreemption(const Snapshot& snapshot, Simulation& simulation, const PodToPlace& pod,
                                         Gaps& gaps, uint32_t seed) {
  const ClusterState& cluster = simulation.cluster();
  if (cluster.lowestPriority().value_or(pod.pod.priority) >= pod.pod.priority) return std::nullopt;
  if (pod.bypassesScheduler() || !pod.pod.scheduling.mayPreempt || !simulation.mayPreempt(pod)) return std::nullopt;
  if (waitsForVictims(simulation, pod)) return std::nullopt;

  const Diagnosis diagnosis = simulation.diagnose(pod);
  const std::vector<std::vector<Obstacle>> obstacles = diagnosis.obstacles();
  const size_t enoughCandidates = std::max(kMinCandidateNodes, obstacles.size() * kMinCandidatePercentage / 100);
  BudgetAllowances budgets(snapshot);
  std::optional<PreemptionCandidate> best;
  size_t candidates = 0;
  // kube-scheduler starts at a random node, and breaks the last tie at random.
  for (const size_t position : positionsInOrderOf(seed, obstacles.size())) {
    if (best && best->cost.budgetViolations == 0 && candidates >= enoughCandidates) break;
    if (!std::ranges::all_of(obstacles[position], isResolvable)) continue;
    const NodeId node = diagnosis.nodes()[position];
    std::vector<const Pod*> potentialVictims = potentialVictimsOn(cluster, node, pod.pod);
    if (potentialVictims.empty() || !couldFreeEnough(potentialVictims, obstacles[position])) continue;
    if (best && !(lowestPossibleCost(potentialVictims) < best->cost)) {
      ++candidates;  // It is most likely one, and no dry run is needed to see that it loses.
      continue;
    }

    Simulation::Checkpoint checkpoint(simulation);
    std::optional<PreemptionCandidate> candidate =
        selectVictims(simulation, pod, node, std::move(potentialVictims), budgets);
    checkpoint.rollback();
    if (!candidate) continue;
    ++candidates;
    if (!best || candidate->cost < best->cost) best = std::move(candidate);
  }
  if (!best) return std::nullopt;
  // Budgets decide who the victims are, but never whether there are any.
  gaps.note(DisruptionBudget::kKind, snapshot.all<DisruptionBudget>().health());
  return std::move(best->preemption);
}

}  // namespace allot
