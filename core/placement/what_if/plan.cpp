#include "core/placement/what_if/plan.h"

#include <algorithm>
#include <random>

#include "core/placement/caveats.h"
#include "core/placement/what_if/workload_plan.h"
#include "shared/base/cancellation.h"

namespace allot {
namespace {

/// Replicas of one workload that is not part of the change.
using OwnersReplicas = std::vector<Replica*>;

std::vector<OwnersReplicas> groupByOwner(const std::vector<Replica*>& replicas) {
  std::vector<OwnersReplicas> groups;
  ByName<size_t> positions;
  for (Replica* replica : replicas) {
    const Pod& pod = *replica->original;
    const auto [entry, isNew] =
        positions.emplace(ObjectRef{pod.owner.kind, pod.ns, pod.owner.name}.key(), groups.size());
    if (isNew) groups.emplace_back();
    groups[entry->second].push_back(replica);
  }
  return groups;
}

/// A drain evicts all pods at once, so their replacements reach the scheduler in any order. Small pods first is the
/// order that packs worst, and large ones first packs best.
void reorder(std::vector<Replica*>& replicas, uint32_t seed) {
  if (seed > 0) std::ranges::shuffle(replicas, std::minstd_rand(seed * 7919UL));
  if (seed != 1 && seed != 2) return;
  using Sized = std::pair<std::pair<Amount, Amount>, Replica*>;
  std::vector<Sized> sized;
  sized.reserve(replicas.size());
  for (Replica* replica : replicas) {
    const Amounts& requests = replica->pod->effective->requests;
    sized.push_back({{amountIn(requests, kCpu), amountIn(requests, kMemory)}, replica});
  }
  if (seed == 1) std::ranges::stable_sort(sized, std::less(), &Sized::first);
  if (seed == 2) std::ranges::stable_sort(sized, std::greater(), &Sized::first);
  std::ranges::transform(sized, replicas.begin(), &Sized::second);
}

class Planner {
 public:
  Planner(const Snapshot& snapshot, Simulation& simulation, const Change& change, const PlanOptions& options,
          Gaps& gaps)
      : change_(change), plane_(snapshot, simulation, gaps, change.seed), replicaCounts_(snapshot, options, gaps) {
    std::vector<Replica*> displaced;
    displaced.reserve(change.displaced.size());
    for (const Pod* pod : change.displaced) displaced.push_back(&plane_.adopt(*pod));
    displaced_ = groupByOwner(displaced);
    plan_.refusedObjects = plane_.quotas().applyClaims(change.objects);
    for (const Workload& workload : change.workloads) {
      workloads_.emplace_back(plane_, workload, change, options, replicaCounts_, podsLeft_);
    }
    plane_.queueOtherPendingPods();
  }

  Plan run() {
    // A new node's DaemonSet pods are there before any other.
    const bool hasNewNodes = plane_.simulation().cluster().nodes().size() > plane_.snapshot().nodes().size();
    for (WorkloadPlan& workload : workloads_) {
      if (hasNewNodes && workload.isDaemonSet()) workload.reconcile();
    }
    std::vector<Replica*> queue = evictDisplaced();
    // Nodes are added until the given order fits, so another order would mostly just need one more.
    const bool controllersRace =
        !hasNewNodes && workloads_.size() > 1 && !std::ranges::all_of(change_.workloads, isBarePod);
    const std::vector<WorkloadPlan*> workloads = inOrderOf(controllersRace ? change_.seed : 0);
    // A later workload may free room, or place a pod that an earlier one has an affinity for.
    for (int64_t movesBefore = -1; movesBefore != plane_.moves();) {
      movesBefore = plane_.moves();
      plane_.start(queue);
      for (WorkloadPlan* workload : workloads) {
        workload->reconcile();
        startVictims();
      }
      startVictims();
    }
    const auto differ = [](const Replica* a, const Replica* b) { return !areAlike(*a->pod, *b->pod); };
    plan_.choseAtRandom = controllersRace || plane_.preemptions() > 0 ||
                          (!change_.drained.empty() && std::ranges::adjacent_find(queue, differ) != queue.end());
    list();
    return std::move(plan_);
  }

 private:
  static bool isBarePod(const Workload& workload) { return workload.meta.kind == "Pod"; }

  /// A controller takes a moment to make its pods, so those of a later workload may reach the scheduler first.
  std::vector<WorkloadPlan*> inOrderOf(uint32_t seed) {
    std::vector<WorkloadPlan*> workloads;
    workloads.reserve(workloads_.size());
    for (WorkloadPlan& workload : workloads_) workloads.push_back(&workload);
    if (seed == 1) std::ranges::reverse(workloads);
    if (seed > 1) std::ranges::shuffle(workloads, std::minstd_rand(seed * 7919UL));
    return workloads;
  }

  std::vector<Replica*> evictDisplaced() {
    std::vector<Replica*> queue;
    for (const OwnersReplicas& replicas : displaced_) {
      for (Replica* replica : replicas) {
        if (!replica->original->node.empty()) plane_.evict(*replica);
        queue.push_back(replica);
      }
    }
    reorder(queue, change_.seed);
    // The scheduler takes the highest priority first. Evicted pods may reach it one by one, so seeds try other orders.
    const auto priorityOf = [](const Replica* replica) { return replica->pod->priority; };
    if ((change_.seed == 0 || change_.drained.empty()) && !std::ranges::is_sorted(queue, std::greater(), priorityOf))
      std::ranges::stable_sort(queue, std::greater(), priorityOf);
    return queue;
  }

  /// A victim's replacement may preempt in its turn, which adds to the list.
  void startVictims() {
    if (std::exchange(movesAtLastVictim_, plane_.moves()) != plane_.moves())
      plane_.start(std::vector(plane_.victims()));
  }

  Placement placementOf(const OwnersReplicas& replicas, Listing& listing) {
    throwIfCancelled();
    const Pod& first = *replicas.front()->pod;
    Placement placement{
        .ns = first.ns, .identity = replicas.front()->original->owner, .existing = std::ssize(replicas)};
    if (const Policy* policy = plane_.scheduler().policyFor(first)) {
      placement.policy = policy->meta.name;
      notePolicyProblems(plane_.scheduler().policies(), *policy, first, placement.notes);
    }
    for (const Replica* replica : replicas) {
      if (!replica->original->node.empty()) Listing::addRemoval(placement, *replica);
      listing.addResult(placement, *replica, Listing::PendingPods::Always);
      addRequests(placement.requestsBefore, *replica->original);
      addRequests(placement.requestsAfter, *replica->pod);
    }
    return placement;
  }

  void list() {
    Listing listing(plane_.simulation().cluster());
    for (const OwnersReplicas& replicas : displaced_) plan_.placements.push_back(placementOf(replicas, listing));
    for (WorkloadPlan& workload : workloads_) {
      plan_.choseAtRandom = plan_.choseAtRandom || workload.choseAtRandom();
      plan_.placements.push_back(workload.finish(listing));
    }
    std::vector<Replica*> victims = plane_.victims();
    std::erase_if(victims, [&](const Replica* replica) { return listing.has(*replica); });
    for (const OwnersReplicas& replicas : groupByOwner(victims))
      plan_.placements.push_back(placementOf(replicas, listing));
  }

  const Change& change_;
  ControlPlane plane_;
  ReplicaCounts replicaCounts_;
  std::vector<OwnersReplicas> displaced_;
  std::deque<WorkloadPlan> workloads_;
  int64_t podsLeft_ = kMaxPlaced;
  int64_t movesAtLastVictim_ = -1;
  Plan plan_;
};

}  // namespace

Plan plan(const Snapshot& snapshot, Simulation& simulation, const Change& change, const PlanOptions& options,
          Gaps& gaps) {
  Simulation::Checkpoint before(simulation);
  Planner planner(snapshot, simulation, change, options, gaps);
  Plan result = planner.run();
  before.rollback();  // The planner's pods must still be alive for this.
  return result;
}

}  // namespace allot
