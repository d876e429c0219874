#include "core/placement/plan.h"

#include <deque>

#include "core/admission/admit.h"
#include "core/model/notice_codes.h"
#include "core/placement/domains.h"
#include "core/placement/placer.h"
#include "core/placement/policy_report.h"
#include "core/placement/scale_in.h"
#include "shared/base/error.h"

namespace allot {
namespace {

/// A pod on its way.
struct Attempt {
  Pod pod;
  size_t task = 0;
  bool exists = false;  ///< It is in the cluster already, waiting for a node: only its staying Pending is news.
  Decision decision;
  bool committed = false;
  std::optional<size_t> onlyNode;  ///< Of a DaemonSet's pod.
};

struct Batch {
  Placement placement;
  std::deque<Attempt> attempts;
  /// Of a gang: so many more must get a node, of each task and in all.
  std::vector<int64_t> taskMinimums;
  int64_t minimum = 0;
  int64_t triedAt = 0;  ///< The number of moves that had been made by its last attempt.
};

class Planner {
 public:
  Planner(const Snapshot& snapshot, const PlanOptions& options, Gaps& gaps)
      : snapshot_(snapshot), options_(options), gaps_(gaps), placer_(snapshot, gaps, options.strategy) {}

  void displace(const std::vector<const Pod*>& pods) {
    ByName<Batch*> batches;
    for (const Pod* pod : pods) {
      Batch*& batch = batches[fmt::format("{}/{}/{}", pod->ns, pod->owner.kind, pod->owner.name)];
      if (batch == nullptr) batch = &batches_.emplace_back(Batch{{pod->ns, pod->owner}});
      ++batch->placement.existing;
      takeOff(*batch, *pod, !pod->node.empty());
      batch->attempts.push_back({replacementOf(*pod)});
      describe(*batch, batch->attempts.back().pod);
    }
    for (Batch& batch : batches_) attempt(batch);
  }

  void add(const Workload& workload) {
    Batch& batch = batches_.emplace_back(Batch{{workload.meta.ns, workload.identity()}});
    std::vector<const Pod*> existing = existingPods(snapshot_, workload);
    batch.placement.existing = std::ssize(existing);
    for (size_t i = 0; i < workload.tasks.size(); ++i) {
      const Workload::Task& task = workload.tasks[i];
      Pod model = admit(task.podTemplate, snapshot_, gaps_, batch.placement.notes);
      if (!model.uid.empty()) model = replacementOf(model);  // From a dump.
      describe(batch, model);
      std::vector<const Pod*> own = existing;
      if (workload.gang)
        std::erase_if(own, [&](const Pod* pod) {
          return !includes(pod->labels, {{"volcano.sh/task-spec", task.name}});
        });
      if (options_.explain && i == 0) explain(batch, model);
      if (workload.meta.kind == "DaemonSet") {
        addDaemons(batch, model, own);
      } else {
        scale(batch, model, i, own, options_.max ? std::ssize(own) : options_.replicas.value_or(task.replicas));
      }
      if (options_.max && workload.meta.kind != "DaemonSet") fill(batch, model);
    }
    if (workload.gang && !options_.max) setMinimums(batch, workload, existing);
    attempt(batch);
  }

  std::vector<Placement> finish() {
    for (int64_t before = -1; std::exchange(before, moves_) != moves_;) {
      for (Batch& batch : batches_) {
        if (batch.triedAt != moves_) attempt(batch);
      }
    }
    std::vector<Placement> placements;
    for (Batch& batch : batches_) {
      for (Attempt& it : batch.attempts) {
        const auto node = it.decision.node ? it.decision.node : it.onlyNode;
        const PodPlacement spot{it.exists || !it.pod.uid.empty() ? it.pod.name : "",
                                node ? placer_.room().node(*node).name : "", std::string(it.decision.subsetName()),
                                std::move(it.decision.reasons)};
        if (!it.decision.node || !it.exists)
          (it.decision.node ? batch.placement.add : batch.placement.pending).push_back(spot);
      }
      placements.push_back(std::move(batch.placement));
    }
    return placements;
  }

 private:
  void note(Batch& batch, const std::string& text) {
    addOnce(batch.placement.notes, {notice::kNotModelled, std::nullopt, text});
  }

  void describe(Batch& batch, const Pod& pod) {
    if (const Policy* policy = placer_.policyFor(pod)) {
      const std::string& name = batch.placement.policy = policy->meta.name;
      for (const PolicyProblem& problem : problemsOfSpec(*policy))
        note(batch, fmt::format("ResourcePolicy {}: {}", name, problem.message));
      for (const Policy& other : snapshot_.all<Policy>().seenSoFar()) {
        if (&other != policy && other.selects(pod))
          note(batch,
               fmt::format("the policies {0} and {1} both select it; {0} is older and wins", name, other.meta.name));
      }
    }
    for (const auto& what : pod.constraints->unmodelled)
      note(batch, fmt::format("it relies on {}, which Allot doesn't model", what));
    const std::string& scheduler = pod.constraints->schedulerName;
    if (scheduler != kDefaultScheduler && !anyServes(placer_.room().domains(), scheduler)) {
      note(batch, fmt::format("no known domain serves its scheduler name {}, so all nodes are tried", scheduler));
    }
  }

  void explain(Batch& batch, const Pod& model) {
    const auto obstacles = placer_.room().obstacles(model);
    batch.placement.feasible.emplace();
    for (size_t node = 0; node < obstacles.size(); ++node) {
      if (obstacles[node].empty()) batch.placement.feasible->push_back(placer_.room().node(node).name);
    }
  }

  void takeOff(Batch& batch, const Pod& pod, bool listed) {
    const auto seat = placer_.seatOf(pod);
    if (listed) batch.placement.remove.push_back({pod.name, pod.node, std::string(seat ? seat->subsetName() : "")});
    placer_.withdraw(pod);
    gone_.insert(&pod);
    ++moves_;
  }

  Attempt& addAttempt(Batch& batch, Attempt attempt) {
    if (++pods_ > kMaxPlaced)
      fail(Fault::TooLarge, "{} {}: more than the limit of {} pods to place", batch.placement.identity.kind,
           batch.placement.identity.name, kMaxPlaced);
    return batch.attempts.emplace_back(std::move(attempt));
  }

  void scale(Batch& batch, const Pod& model, size_t task, std::vector<const Pod*> pods, int64_t replicas) {
    const Owner& identity = batch.placement.identity;
    if (std::ssize(pods) > replicas) {
      const Policy* policy = placer_.policyFor(model);
      sortForScaleIn(snapshot_, identity, policy, pods);
      if (policy != nullptr && !followsDeletionCost(identity))
        note(batch, "a " + identity.kind + " ignores deletion costs, so it doesn't scale in by the policy's order");
      for (size_t i = 0; i < pods.size() - replicas; ++i) {
        if (!gone_.contains(pods[i])) takeOff(batch, *pods[i], true);
      }
    }
    for (const Pod* pod : pods) {
      if (gone_.contains(pod) || !pod->node.empty()) continue;
      if (const auto seat = placer_.seatOf(*pod); seat && seat->node) continue;
      placer_.withdraw(*pod);
      // A Pod that is asked about is news wherever it goes.
      addAttempt(batch, {replacementOf(*pod), task, identity.kind != "Pod"});
    }
    if (replicas - std::ssize(pods) > kMaxPlaced) pods_ = kMaxPlaced;
    for (int64_t i = std::ssize(pods); i < replicas; ++i) addAttempt(batch, {model, task});
  }

  void fill(Batch& batch, const Pod& model) {
    attempt(batch);
    while (pods_ < kMaxPlaced) {
      Decision decision = placer_.decide(model);
      if (!decision.node) {
        batch.placement.limitedBy = std::move(decision.reasons);
        return;
      }
      Attempt& added = addAttempt(batch, {model, 0, false, std::move(decision), true});
      placer_.commit(added.pod, added.decision);
      ++moves_;
    }
    batch.placement.limitedBy =
        Reasons{{{reason::kCountingLimit, "", fmt::format("counting stops at {} pods", kMaxPlaced)}, 0}};
  }

  void addDaemons(Batch& batch, const Pod& model, const std::vector<const Pod*>& pods) {
    std::set<std::string_view> served;
    for (const Pod* pod : pods) {
      const Node* node = snapshot_.node(pod->node);
      served.insert(pod->node);
      if (node != nullptr && !selectsNode(*model.constraints, node->name, node->labels)) takeOff(batch, *pod, true);
    }
    for (size_t number = 0; number < placer_.room().size(); ++number) {
      const Node& node = placer_.room().node(number);
      if (!served.contains(node.name) && runsDaemon(*model.constraints, node))
        addAttempt(batch, {.pod = model, .onlyNode = number});
    }
  }

  void setMinimums(Batch& batch, const Workload& workload, const std::vector<const Pod*>& existing) const {
    int64_t sum = 0;
    for (const auto& task : workload.tasks)
      sum += batch.taskMinimums.emplace_back(task.minAvailable.value_or(options_.replicas.value_or(task.replicas)));
    batch.minimum = workload.minAvailable.value_or(sum);
    if (sum > batch.minimum) batch.taskMinimums.assign(workload.tasks.size(), 0);
    for (const Pod* pod : existing) {
      if (pod->node.empty() || gone_.contains(pod)) continue;
      --batch.minimum;
      for (size_t i = 0; i < workload.tasks.size(); ++i)
        batch.taskMinimums[i] -= includes(pod->labels, {{"volcano.sh/task-spec", workload.tasks[i].name}}) ? 1 : 0;
    }
    // Each task's own minimum comes first.
    std::vector<int64_t> owed = batch.taskMinimums;
    std::deque<Attempt> first, rest;
    for (Attempt& it : batch.attempts) (owed[it.task]-- > 0 ? first : rest).push_back(std::move(it));
    for (Attempt& it : rest) first.push_back(std::move(it));
    batch.attempts = std::move(first);
  }

  Decision decide(const Attempt& it) {
    if (!it.onlyNode) return placer_.decide(it.pod);
    Decision decision;
    for (const auto& words : schedulerWords(placer_.room().obstaclesOn(it.pod, *it.onlyNode)))
      decision.reasons[{reason::kUnknown, "", words}] = 1;
    if (decision.reasons.empty()) decision.node = it.onlyNode;
    return decision;
  }

  /// Tries the pods that have no node.
  void attempt(Batch& batch) {
    std::vector<Attempt*> open;
    for (Attempt& it : batch.attempts) {
      if (it.decision.node) continue;
      if (std::exchange(it.committed, true)) placer_.withdraw(it.pod);
      open.push_back(&it);
    }
    std::vector<int64_t> owed = batch.taskMinimums;
    int64_t placed = 0;
    for (Attempt* it : open) {
      placer_.commit(it->pod, it->decision = decide(*it));
      placed += it->decision.node ? 1 : 0;
      if (it->decision.node && !owed.empty()) --owed[it->task];
    }
    if (placed < batch.minimum || std::ranges::any_of(owed, [](int64_t left) { return left > 0; })) {
      undoGang(batch, open, placed);
      placed = 0;
    } else {
      batch.minimum = 0;
      batch.taskMinimums.clear();
    }
    moves_ += placed;
    batch.triedAt = moves_;
  }

  /// A pod that did fit is Pending for the sake of those that didn't, and gives their reasons.
  void undoGang(const Batch& batch, const std::vector<Attempt*>& pods, int64_t placed) {
    const auto blocker = std::ranges::find_if(pods, [](const Attempt* it) { return !it->decision.node; });
    Reasons reasons = blocker == pods.end() ? Reasons() : (*blocker)->decision.reasons;
    reasons[{reason::kGangIncomplete, "",
             placed < batch.minimum
                 ? fmt::format("the gang needs {}, and {} fit", counted(batch.minimum, "pod"), placed)
                 : "a task's minAvailable is not met"}] = 0;
    for (Attempt* it : pods) {
      placer_.withdraw(it->pod);
      it->committed = false;
      if (it->decision.node) it->decision = {.reasons = reasons};
    }
  }

  const Snapshot& snapshot_;
  const PlanOptions& options_;
  Gaps& gaps_;
  Placer placer_;
  std::deque<Batch> batches_;
  std::set<const Pod*> gone_;  ///< Pods of the snapshot that were scaled in or displaced.
  int64_t pods_ = 0, moves_ = 0;
};

}  // namespace

std::vector<Placement> plan(const Snapshot& snapshot, const std::vector<const Pod*>& displaced,
                            const std::vector<Workload>& workloads, const PlanOptions& options, Gaps& gaps) {
  Planner planner(snapshot, options, gaps);
  planner.displace(displaced);
  for (const Workload& workload : workloads) planner.add(workload);
  return planner.finish();
}

}  // namespace allot
