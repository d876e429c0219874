#include "aggregator/controllers/schedules/fire.h"

#include <optional>
#include <string>

#include "aggregator/controllers/schedules/live_target.h"

namespace allot {
namespace {

using runtime::Apply;
using runtime::Outcome;

constexpr int kMaxConflicts = 10;

/// How far an earlier try of a firing got.
enum class Progress { Nothing, HpaWritten, Complete };

Progress progressOf(const Apply& apply, const FiringIntent& intent, const LiveTarget& target) {
  const bool movesBounds = intent.after.hpa != intent.before.hpa;
  if (movesBounds) {
    if (!boundsWereWritten(apply, target, intent)) return Progress::Nothing;
    // Somebody has set other bounds since, and has so replaced the firing.
    if (target.scale.hpa != intent.after.hpa) return Progress::Complete;
  }
  const bool movesReplicas = intent.after.replicas != intent.before.replicas;
  if (!movesReplicas || replicasWereWritten(apply, target, intent)) return Progress::Complete;
  return movesBounds ? Progress::HpaWritten : Progress::Nothing;
}

std::string targetOf(const Firing& firing) { return firing.schedule->target.kind + "/" + firing.schedule->target.name; }

bool isIntentOf(const FiringIntent& intent, const Firing& firing) {
  return intent.target == targetOf(firing) && intent.job == firing.job->name && intent.time == firing.time;
}

/// One try of one firing.
class Attempt {
 public:
  Attempt(const Apply& apply, Firing& firing, TrackedSchedule& tracked, StoredStatus& status)
      : apply_(apply), firing_(firing), tracked_(tracked), status_(status) {}

  FireResult run() {
    LiveTarget target = readTarget(apply_, *firing_.schedule);
    if (resumeEarlierTry(target) == Progress::Complete) return FireResult::Done;
    for (;; target = readTarget(apply_, *firing_.schedule)) {
      std::optional<Headroom> headroom = tracked_.progress.headroom;
      const Scale after = scaleTo(target.scale, firing_.size, firing_.schedule->keepHeadroom ? &headroom : nullptr);
      // Once we have moved the HPA's minimum, the HPA may raise the replicas. That is our doing, and not "before".
      if (!hpaWritten_) firing_.before = target.scale;
      if (!hpaWritten_ && after != target.scale && !recordIntent(target, after, headroom))
        return FireResult::StatusChanged;

      if (after.hpa && after.hpa != target.scale.hpa) {
        if (!write(setHpaBounds(target, *after.hpa))) continue;
        hpaWritten_ = true;
      }
      tracked_.progress.headroom = headroom;
      // Under an HPA the replicas must only rise, and a leader that was paused here must not undo the next one's
      // firing. That is why this write too holds only for the version that was read.
      if (after.replicas && after.replicas != target.scale.replicas && !write(setReplicas(target, *after.replicas)))
        continue;
      firing_.after = after;
      return FireResult::Done;
    }
  }

 private:
  Progress resumeEarlierTry(const LiveTarget& target) {
    if (!status_.inFlight) return Progress::Nothing;
    const FiringIntent intent = *status_.inFlight;
    if (intent.target != targetOf(firing_)) return Progress::Nothing;
    // This holds for an older firing too: bounds that we have set must not be taken for the owner's.
    if (intent.headroom && target.scale.hpa == intent.headroom->set) tracked_.progress.headroom = intent.headroom;
    if (!isIntentOf(intent, firing_)) return Progress::Nothing;

    const Progress progress = progressOf(apply_, intent, target);
    if (progress != Progress::Nothing) firing_.before = intent.before;
    if (progress == Progress::Complete) firing_.after = intent.after;
    hpaWritten_ = progress == Progress::HpaWritten;
    return progress;
  }

  /// Returns false where another replica has written the status.
  bool recordIntent(const LiveTarget& target, const Scale& after, const std::optional<Headroom>& headroom) {
    // After a conflict over something else, such as the workload's status, the recorded intent still holds.
    if (recordedBefore_ == target.scale) return true;
    const std::optional<FiringIntent> earlier = status_.inFlight;
    status_.inFlight = FiringIntent{.job = firing_.job->name,
                                    .time = firing_.time,
                                    .target = targetOf(firing_),
                                    .before = target.scale,
                                    .after = after,
                                    .workloadVersion = target.workload.version,
                                    .hpaVersion = target.hpa.version,
                                    .headroom = headroom};
    if (status_.tryWrite(apply_, tracked_).outcome == Outcome::Conflict) {
      status_.inFlight = earlier;
      return false;
    }
    recordedBefore_ = target.scale;
    return true;
  }

  /// Returns false where the target has changed since it was read.
  bool write(const runtime::Action& action) {
    const runtime::Result result = apply_(action);
    if (result.ok()) return true;
    if (result.outcome == Outcome::Conflict && ++conflicts_ <= kMaxConflicts) return false;
    // Where nothing can have been written, the next try starts afresh, whatever happens to the target until then.
    if (!hpaWritten_ && result.outcome != Outcome::Unknown) status_.inFlight.reset();
    result.throwIfFailed();
    return false;
  }

  const Apply& apply_;
  Firing& firing_;
  TrackedSchedule& tracked_;
  StoredStatus& status_;
  std::optional<Scale> recordedBefore_;
  bool hpaWritten_ = false;
  int conflicts_ = 0;
};

}  // namespace

FireResult fire(const Apply& apply, Firing& firing, TrackedSchedule& tracked, StoredStatus& status) {
  return Attempt(apply, firing, tracked, status).run();
}

void restoreFromIntent(Firing& firing, TrackedSchedule& tracked, const StoredStatus& status) {
  if (!status.inFlight || !isIntentOf(*status.inFlight, firing)) return;
  firing.before = status.inFlight->before;
  firing.after = status.inFlight->after;
  tracked.progress.headroom = status.inFlight->headroom;
}

}  // namespace allot
