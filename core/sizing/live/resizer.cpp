#include "core/sizing/live/resizer.h"

#include <fmt/core.h>

#include "core/sizing/live/steps.h"
#include "core/sizing/live/targets.h"
#include "core/sizing/resized.h"

namespace allot {
namespace {

using ResizeAction = ResizeRecord::Action;

/// A resize that the API server has not taken by then is given up, unless it is an undo.
constexpr Duration kSendResizeWithin = 30s;
/// After a resize has been withdrawn, the pod is left alone for this many times `settleFor`.
constexpr int kSettlesAfterWithdrawal = 6;
constexpr size_t kMaxNewStepsInOnePass = 20;

bool isRunning(const Pod& pod) { return pod.active() && pod.phase == "Running"; }

class Resizer {
 public:
  Resizer(const Snapshot& snapshot, const ReadKills& readKills, KillPrevention& prevention)
      : snapshot_(snapshot), readKills_(readKills), prevention_(prevention), room_(snapshot, gaps_) {}

  ResizeWork run() {
    prevention_.beginPass();
    std::map<std::tuple<std::string, std::string, const SizingPolicy*>, std::vector<const Pod*>> groups;
    for (const PodPtr& pod : snapshot_.pods()) {
      const SizingPolicy* policy = sizingPolicyFor(snapshot_, *pod);
      if (policy != nullptr && !policy->applies) policy = nullptr;
      if ((policy != nullptr || pod->sizing) && pod->cgroupUid == pod->uid)
        groups[{pod->ns, SizingPolicy::keyOf(pod->owner), policy}].push_back(pod.get());
    }
    for (const auto& [key, pods] : groups) {
      const SizingPolicy* policy = std::get<const SizingPolicy*>(key);
      if (policy != nullptr) {
        govern(*policy, pods);
      } else {
        std::ranges::for_each(pods, [this](const Pod* pod) { release(*pod); });
      }
    }
    return std::move(work_);
  }

 private:
  void record(const Pod& pod, ResizeAction action, PodSize wanted, std::string evidence, const SizingPolicy* policy) {
    const PodSize current = sizeOf(*pod.effective);
    ResizeRecord next = pod.sizing.value_or({.original = current});
    next.action = action;
    if (policy != nullptr) next.policy = policy->meta.name;
    next.time = snapshot_.time;
    const bool isCut = atLeast(wanted, next.original) != wanted;
    next.cutSince = isCut ? std::optional(next.cutSince.value_or(snapshot_.time)) : std::nullopt;
    next.preventedKill = next.preventedKill || action == ResizeAction::PreventKill;
    next.before = current;
    next.wanted = std::move(wanted);
    next.evidence = std::move(evidence);
    work_.records.push_back({&pod, std::move(next)});
  }

  const std::vector<Kill>& killsIn(const std::string& ns) {
    if (const std::vector<Kill>* known = lookup(kills_, ns)) return *known;
    return kills_[ns] = readKills_(ns, snapshot_.time - 24h);
  }

  /// Why the workload is paused. Harm to one of its pods pauses it now, and so does an undo that its policy lacks.
  std::optional<std::string> pauseOf(const SizingPolicy& policy, const std::vector<const Pod*>& pods) {
    const Owner& workload = pods.front()->owner;
    const SizingPolicy::Pause* last = lookup(policy.pauses, SizingPolicy::keyOf(workload));
    if (policy.isPaused(workload, snapshot_.time)) return last->reason;
    for (const Pod* pod : pods) {
      if (!pod->sizing) continue;
      const ResizeRecord& it = *pod->sizing;
      std::optional<std::string> reason;
      if (it.action == ResizeAction::Undo && last == nullptr && snapshot_.time < it.time + policy.pauseFor) {
        reason = it.evidence;
      } else if (it.cutSince && (!pod->finished() || last == nullptr || last->since < it.time)) {
        if (const auto harm = harmAfterCut(snapshot_, *pod, killsIn(pod->ns)))
          reason = fmt::format("in pod {}, {}", pod->name, *harm);
      }
      if (!reason) continue;
      work_.pauses.push_back({&policy, workload, *reason});
      return reason;
    }
    return std::nullopt;
  }

  /// It asks for the old figures whether or not there seems to be room, since the kubelet waits for that.
  bool undo(const Pod& pod, const std::string& reason, const SizingPolicy* policy) {
    if (!pod.sizing || !pod.sizing->cutSince) return false;
    record(pod, ResizeAction::Undo, atLeast(sizeOf(*pod.effective), pod.sizing->original), reason, policy);
    return true;
  }

  /// Sends what the record wants, or takes back what the cluster won't do. Returns whether the pod is busy with that.
  bool followUp(const Pod& pod, Duration deferFor) {
    if (!pod.sizing) return false;
    const ResizeRecord& it = *pod.sizing;
    const Duration age = snapshot_.time - it.time;
    const bool insists = it.action == ResizeAction::Undo || it.action == ResizeAction::Restore;
    if (awaitsResize(pod)) {
      if (insists || age < kSendResizeWithin) {
        work_.resizes.push_back(&pod);
      } else {
        record(pod, ResizeAction::Withdraw, sizeOf(*pod.effective),
               "the resize was refused, or somebody else has resized the pod since", nullptr);
      }
      return true;
    }
    if (pod.resizePending == ResizePending::No || insists || it.action == ResizeAction::Withdraw) return false;
    if (pod.resizePending == ResizePending::Infeasible) {
      record(pod, ResizeAction::Withdraw, it.before, "the node calls the resize infeasible", nullptr);
    } else if (age >= deferFor) {
      record(pod, ResizeAction::Withdraw, it.before, "the node has deferred the resize for " + formatDuration(age),
             nullptr);
    }
    return true;
  }

  bool preventKill(const SizingPolicy& policy, const Pod& pod) {
    std::optional<KillPrevention::Raise> raise = prevention_.raiseFor(snapshot_, policy, pod);
    const bool isBusy = pod.resizing || (pod.sizing && awaitsResize(pod));
    const bool hasJustFailed = pod.sizing && pod.sizing->action == ResizeAction::Withdraw &&
                               snapshot_.time < pod.sizing->time + kSendResizeWithin;
    if (!raise || isBusy || hasJustFailed || !hasKinds_ || room_.take(pod, raise->size)) return false;
    record(pod, ResizeAction::PreventKill, std::move(raise->size), std::move(raise->evidence), &policy);
    return true;
  }

  bool isSettling(const SizingPolicy& policy, const Pod& pod) const {
    if (pod.resizing) return true;
    return pod.sizing && pod.sizing->action != ResizeAction::Admit &&
           snapshot_.time < pod.sizing->time + policy.settleFor;
  }

  bool takeStep(const SizingPolicy& policy, const Pod& pod) {
    if (pod.sizing && pod.sizing->action == ResizeAction::Withdraw &&
        snapshot_.time < pod.sizing->time + kSettlesAfterWithdrawal * policy.settleFor)
      return false;
    std::optional<PodSize> step = nextStep(snapshot_, policy, pod);
    if (!step) return false;
    if (room_.take(pod, *step)) {
      const PodSize current = sizeOf(*pod.effective);
      step = atMost(*step, current);
      if (step == current || room_.take(pod, *step)) return false;
    }
    const std::string goal = describeChange(sizeOf(*pod.effective), goalFor(snapshot_, policy, pod));
    record(pod, ResizeAction::Resize, std::move(*step),
           fmt::format("its workload's use over {} calls for {}", formatDuration(policy.window), goal), &policy);
    return true;
  }

  void govern(const SizingPolicy& policy, const std::vector<const Pod*>& pods) {
    const std::optional<std::string> pause = pauseOf(policy, pods);
    int64_t busy = 0;
    std::vector<const Pod*> idle;
    for (const Pod* pod : pods) {
      if (!pod->active() || (pause && undo(*pod, *pause, &policy))) continue;
      const bool isRescued = isRunning(*pod) && preventKill(policy, *pod);
      if (isRescued || followUp(*pod, policy.settleFor) || isSettling(policy, *pod)) {
        ++busy;
      } else if (isRunning(*pod)) {
        idle.push_back(pod);
      }
    }
    if (pause || !hasKinds_) return;
    std::ranges::stable_sort(idle, {}, [](const Pod* pod) { return pod->sizing ? pod->sizing->time : Time(); });
    for (const Pod* pod : idle) {
      if (busy >= policy.podsAtOnce || work_.records.size() >= kMaxNewStepsInOnePass) break;
      if (takeStep(policy, *pod)) ++busy;
    }
  }

  /// For a pod that has a record, and that no policy applies to any longer.
  void release(const Pod& pod) {
    if (!pod.active()) return;
    if (const auto harm = harmAfterCut(snapshot_, pod, killsIn(pod.ns)); harm && undo(pod, *harm, nullptr)) return;
    // A policy with a mistake in it is not a deleted one.
    const KindSnapshot& policies = snapshot_.kindNamed(SizingPolicy::kKind);
    const ObjectPtr own = policies.findAny(pod.ns, pod.sizing->policy);
    if (followUp(pod, SizingPolicy().settleFor) || !policies.health.complete() || (own && !own->error.empty())) return;
    const PodSize restored = restoredSize(pod);
    if (restored == sizeOf(*pod.effective)) {
      if (!pod.resizing) work_.records.push_back({&pod, std::nullopt});
    } else if (pod.node.empty() || !room_.take(pod, restored)) {
      record(pod, ResizeAction::Restore, restored, "no policy applies to it any longer", nullptr);
    }
  }

  const Snapshot& snapshot_;
  const ReadKills& readKills_;
  KillPrevention& prevention_;
  const bool hasKinds_ = hasKindsForSizing(snapshot_);
  Gaps gaps_;
  ResizeRoom room_;
  ByName<std::vector<Kill>> kills_;
  ResizeWork work_;
};

}  // namespace

bool awaitsResize(const Pod& pod) {
  const ResizeRecord& record = *pod.sizing;
  // Other webhooks may have changed the pod after ours.
  if (record.action == ResizeAction::Admit) return false;
  const PodSize current = sizeOf(*pod.effective);
  return (record.action == ResizeAction::Undo ? atLeast(current, record.wanted) : record.wanted) != current;
}

ResizeWork decideResizes(const Snapshot& snapshot, const ReadKills& readKills, KillPrevention& prevention) {
  return Resizer(snapshot, readKills, prevention).run();
}

}  // namespace allot
