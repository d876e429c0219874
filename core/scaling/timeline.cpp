#include "core/scaling/timeline.h"

#include "core/placement/scale_in.h"
#include "shared/base/error.h"

namespace allot {

std::optional<int64_t> replicasNow(const Snapshot& snapshot, const std::string& ns, const TargetRef& workload) {
  if (const Workload* known = findWorkload(*snapshot.rules, ns, workload)) return known->tasks.front().replicas;
  const auto pods = existingPods(snapshot, {ns, {workload.kind, workload.name}});
  return pods.empty() ? std::nullopt : std::optional(std::ssize(pods));
}

Timeline::Timeline(const Snapshot& snapshot, const Zone& zone, Time from, const std::string& ns,
                   const std::string& name)
    : from_(from) {
  std::set<const Target*> asked;
  const ByName<std::string> autoscaled = hpasByTarget(*snapshot.rules);
  for (const Rule* rule : snapshot.rules->schedules) {
    if (!ns.empty() && rule->meta.ns != ns) continue;
    const auto& schedule = std::get<Schedule>(rule->body);
    const bool shown = name.empty() || rule->meta.name == name;
    Target& target = targetOf(snapshot, *rule);
    if (shown) asked.insert(&target);
    if (shown && (target.missing || !*target.replicas)) {
      warnings_.insert(fmt::format("{}: its target {}/{} is not found{}", rule->meta.qualifiedName(),
                                   schedule.target.kind, schedule.target.name,
                                   target.missing ? "" : ", or has no pods"));
    }
    if (const std::string* hpa = lookup(autoscaled, keyOf(rule->meta.ns, schedule.target)); hpa != nullptr && shown) {
      warnings_.insert(fmt::format("{}: the HPA {} also scales its target, so the two will fight",
                                   rule->meta.qualifiedName(), *hpa));
    }
    if (schedule.progress.headroom) target.headroom = schedule.progress.headroom;
    for (const Job& job : schedule.jobs) {
      const Entry entry{rule, &job, zoneOf(schedule, zone), &target, shown};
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

Timeline::Target& Timeline::targetOf(const Snapshot& snapshot, const Rule& rule) {
  const TargetRef& named = std::get<Schedule>(rule.body).target;
  const auto [at, isNew] = targets_.try_emplace(keyOf(rule.meta.ns, named));
  Target& target = at->second;
  if (!isNew) return target;
  const TargetRef* workload = workloadBehind(*snapshot.rules, rule);
  target.missing = workload == nullptr;
  const auto [replicas, unknown] = replicas_.try_emplace(keyOf(rule.meta.ns, target.missing ? named : *workload));
  target.replicas = &replicas->second;
  if (unknown && !target.missing) replicas->second = replicasNow(snapshot, rule.meta.ns, *workload);
  if (named.kind == kHpaKind && !target.missing)
    target.hpa = findHpa(*snapshot.rules, rule.meta.ns, named.name)->bounds;
  return target;
}

void Timeline::plan(size_t entry, Time after) {
  const Entry& it = entries_[entry];
  if (const auto time = nextTime(it.job->cron, it.zone, after, anchorOf(*it.rule, from_))) queue_.emplace(*time, entry);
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
      rivals[it.target].push_back(&firings.emplace_back(firingAt(*it.rule, *it.job, it.zone, time)));
    }
    for (Target* target : order) {
      const Scale before{*target->replicas, target->hpa};
      Scale after = before;
      if (const Firing* winner = chooseWinner(rivals[target], target->holds); winner != nullptr && !target->missing) {
        after = scaleTo(before, winner->size, winner->schedule().keepHeadroom ? &target->headroom : nullptr);
      }
      *target->replicas = after.replicas;
      target->hpa = after.hpa;
      for (Firing* firing : rivals[target]) std::tie(firing->before, firing->after) = std::tie(before, after);
    }
    for (size_t i = 0; i < due.size(); ++i) {
      Firing& firing = firings[i];
      if (!firing.job->runOnce || !firing.spent) plan(due[i], time);
      if (!entries_[due[i]].shown) continue;
      const bool merelyHeld = firing.skip.empty() && firing.size > firing.job->targetSize;
      if (!firing.note.empty() && !merelyHeld)
        warnings_.insert(
            fmt::format("{}, job {}: {}", firing.rule->meta.qualifiedName(), firing.job->name, firing.note));
      shown.push_back(std::move(firing));
    }
  }
  return shown;
}

}  // namespace allot
