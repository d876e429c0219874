#include "core/scaling/timeline.h"

#include <fmt/core.h>

#include <map>

#include "core/model/notice_codes.h"
#include "shared/base/cancellation.h"

namespace allot {

Timeline::Timeline(const Snapshot& snapshot, const Zone& zone, Time from, const std::string& ns,
                   const std::string& name)
    : from_(from) {
  const ScaleTargets targets(snapshot, gaps_);
  for (const Schedule& schedule : snapshot.all<Schedule>().notingGap(gaps_)) {
    throwIfCancelled();
    if (!ns.empty() && schedule.meta.ns != ns) continue;
    const bool shown = name.empty() || schedule.meta.name == name;
    Target& target = findOrAddTarget(targets, schedule);
    if (shown) {
      target.shown = true;
      warnAboutTarget(targets, schedule, target);
    }
    if (schedule.progress.headroom) target.headroom = schedule.progress.headroom;
    addJobs(schedule, zoneOf(schedule, zone), target, shown);
  }
  for (size_t job = 0; job < jobs_.size(); ++job) {
    if (jobs_[job].target->shown) enqueue(job, from - 1ms);
  }
}

Timeline::Target& Timeline::findOrAddTarget(const ScaleTargets& targets, const Schedule& schedule) {
  const std::string& ns = schedule.meta.ns;
  const auto [entry, isNewTarget] = targets_.try_emplace(keyOf(ns, schedule.target));
  Target& target = entry->second;
  if (!isNewTarget) return target;

  const TargetRef* workload = targets.workloadBehind(schedule);
  if (workload == nullptr) {
    target.hpaIsMissing = true;
    target.replicas = &replicasByWorkload_[entry->first];
    return target;
  }
  const auto [replicas, isNewWorkload] = replicasByWorkload_.try_emplace(keyOf(ns, *workload));
  if (isNewWorkload) replicas->second = targets.replicasOf(ns, *workload);
  target.replicas = &replicas->second;
  if (schedule.target.kind == kHpaKind) target.hpa = targets.findHpa(ns, schedule.target.name)->bounds;
  return target;
}

void Timeline::addJobs(const Schedule& schedule, const Zone& zone, Target& target, bool shown) {
  for (const Job& job : schedule.jobs) {
    if (const auto* progress = lookup(schedule.progress.jobs, job.name)) {
      const bool holdsFromBefore = job.holdFor && progress->heldUntil && progress->since < from_;
      if (holdsFromBefore) target.holds.push_back({*progress->heldUntil, job.targetSize, &job});
      const bool hasRunOnce = job.runOnce && progress->done && progress->schedule == signatureOf(job, zone);
      if (hasRunOnce) continue;
    }
    jobs_.push_back({&schedule, &job, zone, &target, shown});
  }
}

void Timeline::warnAboutTarget(const ScaleTargets& targets, const Schedule& schedule, const Target& target) {
  if (!target.replicas->has_value()) {
    warn(notice::kTargetMissing, schedule,
         fmt::format("{}: its target {}/{} is not found{}", schedule.meta.qualifiedName(), schedule.target.kind,
                     schedule.target.name, target.hpaIsMissing ? "" : ", or has no pods"));
  }
  if (const Hpa* hpa = targets.competingHpa(schedule)) {
    warn(notice::kFightsHpa, schedule,
         fmt::format("{}: the HPA {} also scales its target, so the two will fight", schedule.meta.qualifiedName(),
                     hpa->meta.name));
  }
}

void Timeline::warnIfAdjusted(const Firing& firing) {
  // To be raised to another job's floor is what `holdFor` asks for, so that needs no warning.
  const bool raisedToHold = !firing.skipped() && firing.size > firing.job->targetSize;
  if (firing.note.empty() || raisedToHold) return;
  warn(notice::kFiringAdjusted, *firing.schedule,
       fmt::format("{}, job {}: {}", firing.schedule->meta.qualifiedName(), firing.job->name, firing.note));
}

void Timeline::warn(NoticeCode code, const Schedule& schedule, const std::string& text) {
  notices_.try_emplace(text, Notice{code, schedule.meta.ref(), text});
}

Notices Timeline::notices() const {
  Notices notices;
  for (const auto& entry : notices_) notices.push_back(entry.second);
  gaps_.addTo(notices);
  return notices;
}

void Timeline::enqueue(size_t job, Time after) {
  const ScheduledJob& scheduled = jobs_[job];
  const auto time = nextTime(scheduled.job->cron, scheduled.zone, after, intervalStartOf(*scheduled.schedule, from_));
  if (time) queue_.emplace(*time, job);
}

std::vector<Firing> Timeline::next(Time until) {
  std::vector<Firing> shown;
  while (shown.empty() && !queue_.empty() && queue_.top().first < until) shown = playSecond(queue_.top().first);
  return shown;
}

std::vector<Firing> Timeline::playSecond(Time time) {
  throwIfCancelled();
  std::vector<size_t> dueJobs;
  for (; !queue_.empty() && queue_.top().first == time; queue_.pop()) dueJobs.push_back(queue_.top().second);

  std::vector<Firing> firings;
  firings.reserve(dueJobs.size());  // So that the pointers to them stay valid.
  std::map<Target*, std::vector<Firing*>> firingsByTarget;
  std::vector<Target*> targetsInOrder;  // Two targets may share a workload's replicas, so their order matters.
  for (const size_t job : dueJobs) {
    const ScheduledJob& scheduled = jobs_[job];
    std::vector<Firing*>& ofTarget = firingsByTarget[scheduled.target];
    if (ofTarget.empty()) targetsInOrder.push_back(scheduled.target);
    firings.push_back(firingAt(*scheduled.schedule, *scheduled.job, scheduled.zone, time));
    ofTarget.push_back(&firings.back());
  }
  for (Target* target : targetsInOrder) apply(firingsByTarget[target], *target);

  std::vector<Firing> shown;
  for (size_t i = 0; i < dueJobs.size(); ++i) {
    Firing& firing = firings[i];
    const bool wasLastRun = firing.job->runOnce && firing.countsAsRun;
    if (!wasLastRun) enqueue(dueJobs[i], time);
    if (!jobs_[dueJobs[i]].shown) continue;
    warnIfAdjusted(firing);
    shown.push_back(std::move(firing));
  }
  return shown;
}

void Timeline::apply(std::span<Firing*> firings, Target& target) {
  const Scale before{*target.replicas, target.hpa};
  Scale after = before;
  const Firing* winner = chooseWinner(firings, target.holds);
  if (winner != nullptr && !target.hpaIsMissing) {
    after = scaleTo(before, winner->size, winner->schedule->keepHeadroom ? &target.headroom : nullptr);
  }
  *target.replicas = after.replicas;
  target.hpa = after.hpa;
  for (Firing* firing : firings) {
    firing->before = before;
    firing->after = after;
  }
}

}  // namespace allot
