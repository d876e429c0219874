#include "core/placement/plan.h"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "core/admission/admit.h"
#include "core/model/kinds/domain_list.h"
#include "core/model/notice_codes.h"
#include "core/placement/caveats.h"
#include "core/placement/gang.h"
#include "core/placement/policy_scheduler.h"
#include "core/placement/scale_in.h"
#include "shared/base/error.h"

namespace allot {
namespace {

/// A pod for which the plan seeks a node.
struct QueuedPod {
  Pod pod;
  size_t task = 0;
  /// It is in the cluster already and waits for a node. The answer lists it only if it stays Pending.
  bool alreadyExists = false;
  std::optional<NodeId> daemonNode;  ///< A DaemonSet's pod can have no other node.
  Decision decision;
  bool assumed = false;
};

struct WorkloadPlan {
  Placement placement;
  std::deque<QueuedPod> queue;  ///< The scheduler points to these pods, so they must not move once they are assumed.
  std::optional<GangMinimum> gang;  ///< Until it has been met.
  int64_t movesAtLastTry = 0;
};

class Planner {
 public:
  Planner(const Snapshot& snapshot, Simulation& simulation, const PlanOptions& options, Gaps& gaps)
      : snapshot_(snapshot),
        simulation_(simulation),
        options_(options),
        gaps_(gaps),
        domains_(domainsOf(snapshot)),
        scheduler_(snapshot, gaps, simulation) {}

  void displace(const std::vector<const Pod*>& pods) {
    ByName<WorkloadPlan*> planOfOwner;
    for (const Pod* pod : pods) {
      WorkloadPlan*& plan = planOfOwner[fmt::format("{}/{}/{}", pod->ns, pod->owner.kind, pod->owner.name)];
      if (plan == nullptr) plan = &plans_.emplace_back(WorkloadPlan{{pod->ns, pod->owner}});
      ++plan->placement.existing;
      if (!pod->node.empty()) listRemoval(*plan, *pod);
      remove(*pod);
      plan->queue.push_back({replacementOf(*pod)});
      describe(plan->placement, plan->queue.back().pod);
    }
    for (WorkloadPlan& plan : plans_) scheduleQueue(plan);
  }

  void add(const Workload& workload) {
    WorkloadPlan& plan = plans_.emplace_back(WorkloadPlan{{workload.meta.ns, workload.identity()}});
    const std::vector<const Pod*> existing = podsOfWorkload(workload);
    plan.placement.existing = std::ssize(existing);
    for (size_t task = 0; task < workload.tasks.size(); ++task) addTask(plan, workload, task, existing);
    if (workload.gang && !options_.max) formGang(plan, workload, existing);
    scheduleQueue(plan);
  }

  std::vector<Placement> finish() {
    // A later workload may have freed room, or placed a pod that an earlier one has an affinity for.
    for (int64_t movesBefore = -1; movesBefore != moves_;) {
      movesBefore = moves_;
      for (WorkloadPlan& plan : plans_) {
        if (plan.movesAtLastTry != moves_) scheduleQueue(plan);
      }
    }
    std::vector<Placement> placements;
    for (WorkloadPlan& plan : plans_) {
      for (QueuedPod& queued : plan.queue) listResult(plan.placement, queued);
      placements.push_back(std::move(plan.placement));
    }
    return placements;
  }

 private:
  const ClusterState& cluster() const { return simulation_.cluster(); }

  /// Those in the snapshot, and the pods that a DaemonSet has on added nodes.
  std::vector<const Pod*> podsOfWorkload(const Workload& workload) const {
    std::vector<const Pod*> pods = existingPods(snapshot_, workload);
    if (workload.meta.kind != "DaemonSet") return pods;
    for (const NodeId node : cluster().nodes()) {
      if (snapshot_.node(cluster().node(node).name) != nullptr) continue;
      for (const Pod* pod : cluster().podsOn(node)) {
        if (!pod->node.empty() && belongsTo(*pod, workload)) pods.push_back(pod);
      }
    }
    std::ranges::sort(pods, {}, &Pod::name);
    return pods;
  }

  void addTask(WorkloadPlan& plan, const Workload& workload, size_t index, std::vector<const Pod*> existing) {
    const Workload::Task& task = workload.tasks[index];
    Pod prototype = admit(task.podTemplate, snapshot_, gaps_, plan.placement.notes);
    const bool isFromDump = !prototype.uid.empty();
    if (isFromDump) prototype = replacementOf(prototype);
    describe(plan.placement, prototype);
    if (options_.explain && index == 0) plan.placement.feasible = feasibleNodeNames(prototype);
    if (workload.gang) std::erase_if(existing, [&](const Pod* pod) { return !isOfTask(*pod, task); });

    if (workload.meta.kind == "DaemonSet") {
      addDaemons(plan, prototype, existing);
    } else if (options_.max) {
      scale(plan, prototype, index, existing, std::ssize(existing));
      addWhileTheyFit(plan, prototype);
    } else {
      scale(plan, prototype, index, existing, options_.replicas.value_or(task.replicas));
    }
  }

  void describe(Placement& placement, const Pod& pod) const {
    if (const Policy* policy = scheduler_.policyFor(pod)) {
      placement.policy = policy->meta.name;
      notePolicyProblems(scheduler_.policies(), *policy, pod, placement.notes);
    }
    noteUnmodelled(pod, placement.notes);
    if (hasUnknownScheduler(domains_, pod)) {
      addOnce(placement.notes, {notice::kUnknownScheduler, std::nullopt,
                                fmt::format("no known domain serves its scheduler name {}, so all nodes are tried",
                                            pod.constraints->schedulerName)});
    }
  }

  std::vector<std::string> feasibleNodeNames(const Pod& pod) {
    std::vector<std::string> names;
    for (const NodeId node : simulation_.feasibleNodes(pod)) names.push_back(cluster().node(node).name);
    return names;
  }

  void listRemoval(WorkloadPlan& plan, const Pod& pod) const {
    const std::optional<Decision> place = scheduler_.placeOf(pod);
    plan.placement.remove.push_back({pod.name, pod.node, std::string(place ? place->subsetName() : "")});
  }

  void listResult(Placement& placement, QueuedPod& queued) const {
    Decision& decision = queued.decision;
    if (decision.node && queued.alreadyExists) return;
    const bool hasName = queued.alreadyExists || !queued.pod.uid.empty();
    const std::optional<NodeId> node = decision.node ? decision.node : queued.daemonNode;
    std::vector<PodPlacement>& list = decision.node ? placement.add : placement.pending;
    list.push_back({hasName ? queued.pod.name : "", node ? cluster().node(*node).name : "",
                    std::string(decision.subsetName()), std::move(decision.reasons)});
  }

  void remove(const Pod& pod) {
    scheduler_.forget(pod);
    removed_.insert(&pod);
    ++moves_;
  }

  void checkLimit(const WorkloadPlan& plan, int64_t morePods) const {
    if (morePods <= kMaxPlaced - queuedPods_) return;
    const Owner& workload = plan.placement.identity;
    fail(Fault::TooLarge, "{} {}: more than the limit of {} pods to place", workload.kind, workload.name, kMaxPlaced);
  }

  QueuedPod& enqueue(WorkloadPlan& plan, QueuedPod pod) {
    checkLimit(plan, 1);
    ++queuedPods_;
    return plan.queue.emplace_back(std::move(pod));
  }

  void scaleIn(WorkloadPlan& plan, const Pod& prototype, std::vector<const Pod*>& pods, int64_t replicas) {
    const Owner& workload = plan.placement.identity;
    const Policy* policy = scheduler_.policyFor(prototype);
    sortForScaleIn(snapshot_, workload, policy, pods);
    if (policy != nullptr && !followsDeletionCost(workload)) {
      addOnce(plan.placement.notes,
              {notice::kPolicyProblem, std::nullopt,
               "a " + workload.kind + " ignores deletion costs, so it doesn't scale in by the policy's order"});
    }
    for (int64_t i = 0; i < std::ssize(pods) - replicas; ++i) {
      if (removed_.contains(pods[i])) continue;
      listRemoval(plan, *pods[i]);
      remove(*pods[i]);
    }
  }

  void scale(WorkloadPlan& plan, const Pod& prototype, size_t task, std::vector<const Pod*> pods, int64_t replicas) {
    if (std::ssize(pods) > replicas) scaleIn(plan, prototype, pods, replicas);
    for (const Pod* pod : pods) {
      if (removed_.contains(pod) || !pod->node.empty()) continue;
      const std::optional<Decision> place = scheduler_.placeOf(*pod);
      if (place && place->node) continue;  // It has been released, and is about to be bound.
      scheduler_.forget(*pod);
      // When the question is about a Pod itself, the answer says where it would go.
      enqueue(plan, {replacementOf(*pod), task, plan.placement.identity.kind != "Pod"});
    }
    checkLimit(plan, replicas - std::ssize(pods));
    for (int64_t i = std::ssize(pods); i < replicas; ++i) enqueue(plan, {prototype, task});
  }

  void addWhileTheyFit(WorkloadPlan& plan, const Pod& prototype) {
    scheduleQueue(plan);
    while (queuedPods_ < kMaxPlaced) {
      Decision decision = scheduler_.decide(prototype);
      if (!decision.node) {
        plan.placement.limitedBy = std::move(decision.reasons);
        return;
      }
      const QueuedPod& added = enqueue(plan, {.pod = prototype, .decision = std::move(decision), .assumed = true});
      scheduler_.assume(added.pod, added.decision);
      ++moves_;
    }
    plan.placement.limitedBy =
        Reasons{{{reason::kCountingLimit, "", fmt::format("counting stops at {} pods", kMaxPlaced)}, 0}};
  }

  void addDaemons(WorkloadPlan& plan, const Pod& prototype, const std::vector<const Pod*>& pods) {
    std::set<std::string_view> nodesWithPod;
    for (const Pod* pod : pods) {
      nodesWithPod.insert(pod->node);
      const std::optional<NodeId> node = cluster().find(pod->node);
      if (!node || selectsNode(*prototype.constraints, pod->node, cluster().node(*node).labels)) continue;
      listRemoval(plan, *pod);
      remove(*pod);
    }
    for (const NodeId id : cluster().nodes()) {
      const Node& node = cluster().node(id);
      if (nodesWithPod.contains(node.name) || !runsDaemon(*prototype.constraints, node)) continue;
      enqueue(plan, {.pod = prototype, .daemonNode = id});
    }
  }

  void formGang(WorkloadPlan& plan, const Workload& job, std::vector<const Pod*> running) const {
    std::erase_if(running, [&](const Pod* pod) { return pod->node.empty() || removed_.contains(pod); });
    // The pods that make up each task's own minimum go to the front of the queue.
    std::vector<int64_t> stillNeeded = plan.gang.emplace(job, options_.replicas, running).byTask();
    std::deque<QueuedPod> needed;
    std::deque<QueuedPod> optional;
    for (QueuedPod& queued : plan.queue) {
      if (stillNeeded[queued.task] > 0) {
        --stillNeeded[queued.task];
        needed.push_back(std::move(queued));
      } else {
        optional.push_back(std::move(queued));
      }
    }
    plan.queue = std::move(needed);
    for (QueuedPod& queued : optional) plan.queue.push_back(std::move(queued));
  }

  Decision decide(const QueuedPod& queued) {
    if (!queued.daemonNode) return scheduler_.decide(queued.pod);
    Decision decision{.reasons = simulation_.diagnose(queued.pod, *queued.daemonNode).summary()};
    if (decision.reasons.empty()) decision.node = queued.daemonNode;
    return decision;
  }

  /// Tries each of the workload's pods that has no node yet.
  void scheduleQueue(WorkloadPlan& plan) {
    std::vector<QueuedPod*> pending;
    for (QueuedPod& queued : plan.queue) {
      if (queued.decision.node) continue;
      if (queued.assumed) scheduler_.forget(queued.pod);
      pending.push_back(&queued);
    }
    for (QueuedPod* queued : pending) {
      queued->decision = decide(*queued);
      scheduler_.assume(queued->pod, queued->decision);
      queued->assumed = true;
    }
    if (plan.gang && keepIfComplete(*plan.gang, pending)) plan.gang.reset();
    moves_ += std::ranges::count_if(pending, [](const QueuedPod* queued) { return queued->decision.node.has_value(); });
    plan.movesAtLastTry = moves_;
  }

  /// Takes all the pods off their nodes again, unless they meet the gang's minimum. A pod that did fit is then Pending
  /// because of one that didn't, and gives that pod's reasons.
  bool keepIfComplete(const GangMinimum& gang, const std::vector<QueuedPod*>& pods) {
    std::vector<int64_t> placedByTask(gang.byTask().size());
    for (const QueuedPod* queued : pods) placedByTask[queued->task] += queued->decision.node ? 1 : 0;
    const std::optional<Reason> unmet = gang.unmetBy(placedByTask);
    if (!unmet) return true;

    const auto unplaced = std::ranges::find_if(pods, [](const QueuedPod* queued) { return !queued->decision.node; });
    Reasons reasons = unplaced == pods.end() ? Reasons() : (*unplaced)->decision.reasons;
    reasons[*unmet] = 0;
    for (QueuedPod* queued : pods) {
      scheduler_.forget(queued->pod);
      queued->assumed = false;
      if (queued->decision.node) queued->decision = {.reasons = reasons};
    }
    return false;
  }

  const Snapshot& snapshot_;
  Simulation& simulation_;
  const PlanOptions& options_;
  Gaps& gaps_;
  std::vector<Domain> domains_;
  PolicyScheduler scheduler_;
  std::deque<WorkloadPlan> plans_;
  std::set<const Pod*> removed_;  ///< Existing pods that have been scaled in or displaced.
  int64_t queuedPods_ = 0;
  int64_t moves_ = 0;  ///< How many times a pod has got a node or left one.
};

}  // namespace

std::vector<Placement> plan(const Snapshot& snapshot, Simulation& simulation, const std::vector<const Pod*>& displaced,
                            const std::vector<Workload>& workloads, const PlanOptions& options, Gaps& gaps) {
  Simulation::Checkpoint before(simulation);
  Planner planner(snapshot, simulation, options, gaps);
  planner.displace(displaced);
  for (const Workload& workload : workloads) planner.add(workload);
  std::vector<Placement> placements = planner.finish();
  before.rollback();  // The planner's pods must still be alive for this.
  return placements;
}

}  // namespace allot
