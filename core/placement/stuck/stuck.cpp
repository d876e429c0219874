#include "core/placement/stuck/stuck.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

#include "core/model/notice_codes.h"
#include "core/placement/limited.h"
#include "core/placement/stuck/grouping.h"
#include "core/placement/stuck/likeness.h"
#include "core/placement/stuck/scope.h"
#include "core/placement/why/bound_pod.h"
#include "core/placement/why/explainer.h"
#include "core/placement/why/limited_explanation.h"
#include "core/placement/why/missing_pods.h"
#include "shared/base/cancellation.h"

namespace allot {
namespace {

/// Advice takes many simulations, so only the workloads that a reader will get to have it.
constexpr size_t kMaxAdvisedOfCause = 10;
constexpr size_t kMaxAdvised = 100;
constexpr size_t kMaxNotes = 10;

std::optional<RolloutProgress> rolloutOf(const Workload& workload) {
  const WorkloadStatus& status = workload.status;
  if (status.stale || !status.updatedReplicas || workload.meta.kind == "DaemonSet") return std::nullopt;
  const RolloutProgress progress{workload.tasks.front().replicas, *status.updatedReplicas,
                                 status.progressDeadlineExceeded};
  const bool hasOldPods = !status.allUpdated && progress.replicas > 0 && progress.updated < progress.replicas;
  return progress.stuck || hasOldPods ? std::optional(progress) : std::nullopt;
}

/// A failed pod is history once its workload has made another in its place.
bool isSuperseded(const Pod& failed, Time newestUnfailed) { return newestUnfailed >= failed.scheduling.created; }

/// It mostly repeats the refusal that Allot has worked out.
void addControllerMessage(const std::string& message, Explanation& explanation) {
  if (message.empty() || contains(message, explanation.cause->text)) return;
  explanation.addOwnDetail("Its controller says: " + message);
}

class StuckFinder {
 public:
  StuckFinder(const Snapshot& snapshot, const StuckQuestion& question)
      : snapshot_(snapshot), question_(question), events_(snapshot) {}

  StuckReport find() {
    const std::vector<WorkloadInScope> scope =
        workloadsInScope(snapshot_, question_.ns, question_.workload, report_.gaps);
    report_.foundWorkload = !scope.empty();
    for (const WorkloadInScope& workload : scope) {
      throwIfCancelled();
      addExistingPods(workload);
      if (workload.object != nullptr) addMissingPods(workload);
    }
    addPendingPods();
    for (const WorkloadInScope& workload : scope) {
      if (workload.object != nullptr) addWaitingAndRollout(workload);
    }
    report_.groups = grouping_.take();
    if (!question_.limited) addAdvice();
    addRolloutDetails();
    noteInput(report_.gaps);
    if (question_.limited) report_.gaps = limitedGaps(report_.gaps, question_.ns);
    return std::move(report_);
  }

 private:
  struct QueuedPod {
    const Pod* pod;
    const WorkloadInScope* workload;
    std::string likeness;
  };
  /// What it takes to advise on an entry.
  struct Example {
    const Pod* pod = nullptr;
    std::vector<Reason> refusals;
    std::string controllerSays;
  };

  static std::string keyOf(const std::string& ns, const Owner& workload) {
    return ObjectRef{workload.kind, ns, workload.name}.key();
  }
  static std::string keyOf(const StuckPods& entry) {
    return keyOf(entry.ns, entry.workload) + " " + entry.explanation.summary;
  }

  /// It is made only once a pod needs it, so that what the scheduler reads is no gap where nothing is Pending.
  Explainer& explainer() {
    if (!explainer_) explainer_.emplace(snapshot_);
    return *explainer_;
  }

  /// A kind that Allot doesn't know may hold pods that compete for room, but says nothing of those that run.
  void noteInput(Gaps& gaps) const {
    Notices notices = snapshot_.notices;
    if (!explainer_ && !question_.workload.empty()) {
      std::erase_if(notices, [](const Notice& it) { return it.code == notice::kUnknownKind; });
    }
    gaps.noteInput(notices);
  }

  /// It is applied before pods are grouped, because even the groups would tell of the causes that it hides.
  Explanation forCaller(const Explanation& explanation) const {
    return question_.limited ? limitedExplanation(explanation, question_.ns) : explanation;
  }

  StuckPods& record(const WorkloadInScope& workload, const Explanation& explanation, int64_t count) {
    StuckPods& entry = question_.limited ? grouping_.entryFor(workload.ns, workload.identity, forCaller(explanation))
                                         : grouping_.entryFor(workload.ns, workload.identity, explanation);
    if (entry.count == 0) report_.gaps.merge(explanation.gaps);
    entry.count += count;
    if (explanation.verdict() == Verdict::No) stuckWorkloads_.insert(&workload);
    return entry;
  }

  StuckPods& record(const WorkloadInScope& workload, const Explanation& explanation, const Pod& pod) {
    StuckPods& entry = record(workload, explanation, 1);
    if (!pod.planned) entry.names.push_back(pod.name);
    if (explanation.verdict() == Verdict::No) stuckPods_.insert(&pod);
    return entry;
  }

  void addExistingPods(const WorkloadInScope& workload) {
    Time newestUnfailed = Time::min();
    for (const Pod* pod : workload.pods) {
      if (pod->phase != "Failed") newestUnfailed = std::max(newestUnfailed, pod->scheduling.created);
    }
    for (const Pod* pod : workload.pods) {
      if (pod->node.empty()) {
        if (!pod->finished() && !pod->terminating) queue_.push_back({pod, &workload});
        continue;
      }
      const std::optional<Reason> failure = startFailureOf(snapshot_, events_, *pod, report_.gaps);
      if (!failure || (pod->finished() && isSuperseded(*pod, newestUnfailed))) continue;
      // A pod that has run and failed waits for nothing. It is an answer only to a question about its workload.
      if (failure->code == reason::kPodFailed && question_.workload.empty()) continue;
      record(workload, explainBoundPod(snapshot_, events_, *pod), *pod);
    }
  }

  std::string whatControllerSays(const Workload& workload) const {
    const std::string* event = lookup(question_.failedCreates, workload.meta.key());
    return event == nullptr || !workload.status.replicaFailure.empty() ? workload.status.replicaFailure : *event;
  }

  /// While pods come and go, a quota that is full now may have room in a moment.
  static bool isSettling(const WorkloadInScope& workload, const MissingPods& missing) {
    return std::ranges::any_of(workload.pods, [&](const Pod* pod) {
      return !pod->finished() && (pod->terminating || (missing.surge > 0 && !pod->scheduling.countsAsReady()));
    });
  }

  void addMissingPods(const WorkloadInScope& workload) {
    const Workload& object = *workload.object;
    if (!lacksPods(snapshot_, object, workload.pods)) return;
    if (!quotas_) quotas_.emplace(snapshot_, report_.gaps);
    const MissingPods& missing =
        missing_.emplace_back(missingPodsOf(snapshot_, object, workload.pods, *quotas_, report_.gaps));
    if (missing.waitsFor != nullptr) {
      waiting_[&workload] = &missing;
      return;
    }

    // No controller acts on files, so there the question is whether the pods would run.
    const std::string says = whatControllerSays(object);
    const bool isWhatIf = snapshot_.origin != Origin::Cluster && says.empty();
    if (isWhatIf) {
      for (const Pod& pod : missing.accepted) queue_.push_back({&pod, &workload});
    }
    const int64_t count = missing.count - (isWhatIf ? std::ssize(missing.accepted) : 0);
    const bool mayPass = says.empty() && isSettling(workload, missing);
    if (missing.refused) {
      if (mayPass && missing.refusals.front().code == reason::kQuotaExceeded) return;
      Explanation explanation;
      addRefusals(missing.refusals, explanation);
      explanation.change.clear();
      addControllerMessage(says, explanation);
      noteInput(explanation.gaps);
      examples_.try_emplace(keyOf(record(workload, explanation, count)),
                            Example{&*missing.refused, missing.refusals, says});
    } else if (!says.empty()) {
      record(workload,
             {.cause = Reason(reason::kNotCreated, "", "its controller can't create pods"),
              .summary = "Its controller can't create it: " + says},
             count);
    } else if (!isWhatIf && !mayPass && count > missing.surge && !isBackingOff(workload)) {
      addUnexplained(workload, count - missing.surge);
    }
  }

  /// A Job waits for up to six minutes before it replaces a pod that has failed.
  static bool isBackingOff(const WorkloadInScope& workload) {
    return workload.object->meta.kind == "Job" && std::ranges::any_of(workload.pods, &Pod::finished);
  }

  void addUnexplained(const WorkloadInScope& workload, int64_t count) {
    Explanation explanation{
        .cause = Reason(reason::kNotCreated, "", "its controller has not created the pod yet"),
        .summary = "Its controller has not created it yet, and Allot sees nothing that refuses it."};
    explanation.gaps.note(attributedTo(workload.object->meta.ref(),
                                       {notice::kNotModelled, std::nullopt,
                                        "it lacks pods, perhaps for a moment, or because of an admission webhook"}));
    explanation.gaps.doubtNo();
    record(workload, explanation, count);
  }

  /// Takes the pods that get a node out of the queue. False where none does.
  bool placeWhatFits() {
    std::set<std::string_view> withoutRoom;
    std::vector<QueuedPod> left;
    for (const QueuedPod& queued : queue_) {
      const auto placed = withoutRoom.contains(queued.likeness) ? std::nullopt : explainer().place(*queued.pod);
      if (placed) {
        addPlaced(queued, *placed);
      } else {
        withoutRoom.insert(queued.likeness);
        left.push_back(queued);
      }
    }
    const bool placedAny = left.size() < queue_.size();
    queue_ = std::move(left);
    return placedAny;
  }

  void addPlaced(const QueuedPod& queued, const Explanation& explanation) {
    if (explanation.verdict() != Verdict::Yes) {
      record(*queued.workload, explanation, *queued.pod);
      return;
    }
    // It isn't stuck, but whoever sees it Pending will want to know why it is not listed.
    if (report_.notes.size() >= kMaxNotes || !notedWorkloads_.insert(queued.workload).second) return;
    report_.gaps.merge(explanation.gaps);
    const ObjectRef pod = queued.pod->ref();
    const Explanation shown = forCaller(explanation);
    for (const Notice& note : shown.notes) report_.notes.push_back(attributedTo(pod, note));
    if (explanation.victims.empty()) return;
    const Notice preempts = attributedTo(pod, {notice::kPreempts, std::nullopt, shown.details.front()});
    report_.notes.push_back(question_.limited ? shownToEveryone(preempts) : preempts);
  }

  void addPendingPods() {
    if (queue_.empty()) return;
    const Likeness likeness(snapshot_);
    for (QueuedPod& queued : queue_) queued.likeness = likeness.keyOf(*queued.pod, explainer().policyFor(*queued.pod));
    std::ranges::stable_sort(queue_, {}, [](const QueuedPod& it) {
      return std::tuple(it.pod->planned, -it.pod->priority, it.pod->scheduling.created);
    });
    // A pod that has been placed may be what an earlier one has an affinity for.
    while (placeWhatFits()) continue;

    ByName<Explanation> byLikeness;
    for (const QueuedPod& queued : queue_) {
      const auto [known, isNew] = byLikeness.try_emplace(queued.likeness);
      if (isNew) {
        known->second = explainer().explain(*queued.pod, Explainer::Depth::Cause);
        noteInput(known->second.gaps);
      }
      if (known->second.verdict() == Verdict::Yes) continue;
      const StuckPods& entry = record(*queued.workload, known->second, *queued.pod);
      if (entry.count == 1) examples_.try_emplace(keyOf(entry), Example{queued.pod});
    }
  }

  /// These two depend on what else is stuck.
  void addWaitingAndRollout(const WorkloadInScope& workload) {
    if (const MissingPods* const* missing = lookup(waiting_, &workload);
        missing != nullptr && stuckPods_.contains((*missing)->waitsFor)) {
      const std::string& earlier = (*missing)->waitsFor->name;
      record(workload,
             {.cause = Reason(reason::kWaitsForEarlierPod, earlier, "an earlier pod of its StatefulSet is not ready"),
              .summary = fmt::format("Its StatefulSet creates it only once {} is ready.", earlier)},
             (*missing)->count);
    }

    std::optional<RolloutProgress> rollout = rolloutOf(*workload.object);
    if (!rollout) return;
    const bool hasOtherCause = stuckWorkloads_.contains(&workload);
    // Pods that are missing or Pending while no old ones are left hold up a scale-up, and not a rollout.
    const bool hasOldPods = std::ranges::count_if(workload.pods, &Pod::active) > rollout->updated;
    if (!hasOldPods && !rollout->stuck) return;
    if (rollout->stuck && !hasOtherCause) addTimedOutRollout(workload, *rollout);
    rollout->stuck = rollout->stuck || hasOtherCause;
    if (hasOtherCause && hasOldPods) stuckRollouts_[keyOf(workload.ns, workload.identity)] = *rollout;
    if (!question_.workload.empty()) report_.rollout = rollout;
  }

  void addTimedOutRollout(const WorkloadInScope& workload, const RolloutProgress& rollout) {
    const Explanation explanation{
        .cause = Reason(reason::kRolloutStuck, "", "a rollout has passed its progress deadline"),
        .summary = fmt::format("Its rollout has passed its progress deadline, with {} of {} updated.", rollout.updated,
                               counted(rollout.replicas, "pod"))};
    std::vector<const Pod*> unready = workload.pods;
    std::erase_if(unready, [](const Pod* pod) { return !pod->active() || pod->scheduling.countsAsReady(); });
    if (unready.empty()) record(workload, explanation, std::max<int64_t>(rollout.replicas - rollout.updated, 1));
    for (const Pod* pod : unready) {
      record(workload, explanation, *pod).explanation.details = {
          "Its pods don't become ready: see their readiness probes."};
    }
  }

  void addAdvice() {
    size_t advised = 0;
    for (StuckGroup& group : report_.groups) {
      for (size_t i = 0; i < std::min(group.workloads.size(), kMaxAdvisedOfCause) && advised < kMaxAdvised; ++i) {
        const Example* example = lookup(examples_, keyOf(group.workloads[i]));
        if (example == nullptr) continue;
        ++advised;
        Explanation& explanation = group.workloads[i].explanation;
        explanation = explainer().explain(*example->pod, Explainer::Depth::Advice);
        if (!example->refusals.empty()) addRefusals(example->refusals, explanation);
        addControllerMessage(example->controllerSays, explanation);
      }
    }
  }

  void addRolloutDetails() {
    for (StuckGroup& group : report_.groups) {
      for (StuckPods& entry : group.workloads) {
        const RolloutProgress* rollout = lookup(stuckRollouts_, keyOf(entry.ns, entry.workload));
        if (rollout == nullptr) continue;
        entry.explanation.details.push_back(fmt::format("The rollout is stuck, with {} of {} updated.",
                                                        rollout->updated, counted(rollout->replicas, "pod")));
      }
    }
  }

  const Snapshot& snapshot_;
  const StuckQuestion& question_;
  const PodEvents events_;
  StuckReport report_;
  StuckGrouping grouping_;
  std::deque<MissingPods> missing_;  ///< The queue and the explainer point to its pods.
  std::optional<QuotaUsage> quotas_;
  std::optional<Explainer> explainer_;
  std::vector<QueuedPod> queue_;
  ByName<Example> examples_;
  std::map<const WorkloadInScope*, const MissingPods*> waiting_;
  std::set<const Pod*> stuckPods_;
  std::set<const WorkloadInScope*> stuckWorkloads_;
  std::set<const WorkloadInScope*> notedWorkloads_;
  ByName<RolloutProgress> stuckRollouts_;
};

}  // namespace

Verdict StuckReport::verdict() const {
  if (std::ranges::count(groups, Verdict::No, &StuckGroup::verdict) > 0) return Verdict::No;
  return groups.empty() && gaps.empty() ? Verdict::Yes : Verdict::Unknown;
}

StuckReport findStuck(const Snapshot& snapshot, const StuckQuestion& question) {
  return StuckFinder(snapshot, question).find();
}

}  // namespace allot
