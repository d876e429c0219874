#include "core/scaling/timeline.h"

#include "core/model/notice_codes.h"
#include "core/placement/scale_in.h"
#include "shared/base/error.h"

namespace allot {

Timeline::Timeline(const Snapshot& snapshot, const Zone& zone, Time from, const std::string& ns,
                   const std::string& name)
    : from_(from) {
  std::set<const Target*> asked;
  const ScaleTargets targets(snapshot, gaps_);
  const ByName<std::string> autoscaled = targets.hpasByTarget();
  for (const Schedule& schedule : snapshot.all<Schedule>().notingGap(gaps_)) {
    if (!ns.empty() && schedule.meta.ns != ns) continue;
    const bool shown = name.empty() || schedule.meta.name == name;
    Target& target = targetOf(targets, schedule);
    if (shown) asked.insert(&target);
    if (shown && (target.missing || !*target.replicas)) {
      warn(notice::kTargetMissing, schedule,
           fmt::format("{}: its target {}/{} is not found{}", schedule.meta.qualifiedName(), schedule.target.kind,
                       schedule.target.name, target.missing ? "" : ", or has no pods"));
    }
    if (const std::string* hpa = lookup(autoscaled, keyOf(schedule.meta.ns, schedule.target));
        hpa != nullptr && shown) {
      warn(notice::kFightsHpa, schedule,
           fmt::format("{}: the HPA {} also scales its target, so the two will fight", schedule.meta.qualifiedName(),
                       *hpa));
    }
    if (schedule.progress.headroom) target.headroom = schedule.progress.headroom;
    for (const Job& job : schedule.jobs) {
      const Entry entry{&schedule, &job, zoneOf(schedule, zone), &target, shown};
      const auto* progress = lookup(schedule.progress.jobs, job.name);
      if (progress != nullptr && job.holdFor && progress->heldUntil && progress->since < from)
        target.holds.push_back({*progress->heldUntil, job.targetSize, &job});
      if (progress == nullptr || !progress->done || !job.runOnce || progress->schedule != signatureOf(job, entry.zone))
        entries_.push_back(entry);
    }
  }
  // Other schedules of the same target are played too, unseen.
  for (size_t i = 0; i < entries_.size(); ++i) {
    if (asked.contains(entries_[i].target)) plan(i, from - 1ms);
  }
}

Timeline::Target& Timeline::targetOf(const ScaleTargets& targets, const Schedule& schedule) {
  const TargetRef& named = schedule.target;
  const auto [at, isNew] = targets_.try_emplace(keyOf(schedule.meta.ns, named));
  Target& target = at->second;
  if (!isNew) return target;
  const TargetRef* workload = targets.workloadBehind(schedule);
  target.missing = workload == nullptr;
  const auto [replicas, unknown] = replicas_.try_emplace(keyOf(schedule.meta.ns, target.missing ? named : *workload));
  target.replicas = &replicas->second;
  if (unknown && !target.missing) replicas->second = targets.replicasOf(schedule.meta.ns, *workload);
  if (named.kind == kHpaKind && !target.missing) target.hpa = targets.findHpa(schedule.meta.ns, named.name)->bounds;
  return target;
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

void Timeline::plan(size_t entry, Time after) {
  const Entry& it = entries_[entry];
  if (const auto time = nextTime(it.job->cron, it.zone, after, intervalStartOf(*it.schedule, from_)))
    queue_.emplace(*time, entry);
}

std::vector<Firing> Timeline::next(Time until) {
  std::vector<Firing> shown;
  while (shown.empty() && !queue_.empty() && queue_.top().first < until) {
    const Time time = queue_.top().first;
    std::vector<size_t> due;
    for (; !queue_.empty() && queue_.top().first == time; queue_.pop()) due.push_back(queue_.top().second);
    std::vector<Firing> firings;
    firings.reserve(due.size());
    std::vector<Target*> order;
    std::map<Target*, std::vector<Firing*>> rivals;
    for (const size_t entry : due) {
      const Entry& it = entries_[entry];
      if (rivals[it.target].empty()) order.push_back(it.target);
      rivals[it.target].push_back(&firings.emplace_back(firingAt(*it.schedule, *it.job, it.zone, time)));
    }
    for (Target* target : order) {
      const Scale before{*target->replicas, target->hpa};
      Scale after = before;
      if (const Firing* winner = chooseWinner(rivals[target], target->holds); winner != nullptr && !target->missing) {
        after = scaleTo(before, winner->size, winner->schedule->keepHeadroom ? &target->headroom : nullptr);
      }
      *target->replicas = after.replicas;
      target->hpa = after.hpa;
      for (Firing* firing : rivals[target]) std::tie(firing->before, firing->after) = std::tie(before, after);
    }
    for (size_t i = 0; i < due.size(); ++i) {
      Firing& firing = firings[i];
      if (!firing.job->runOnce || !firing.countsAsRun) plan(due[i], time);
      if (!entries_[due[i]].shown) continue;
      const bool merelyHeld = firing.skipReason.empty() && firing.size > firing.job->targetSize;
      if (!firing.note.empty() && !merelyHeld)
        warn(notice::kFiringAdjusted, *firing.schedule,
             fmt::format("{}, job {}: {}", firing.schedule->meta.qualifiedName(), firing.job->name, firing.note));
      shown.push_back(std::move(firing));
    }
  }
  return shown;
}

}  // namespace allot
