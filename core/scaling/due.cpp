#include "core/scaling/due.h"

namespace allot {
namespace {

/// The job's last firing in (since, present], and a skip that came after it. It looks back over ever longer spans,
/// so that a year's downtime of a job for each second costs no more than a minute's.
std::vector<Firing> latestOf(const TrackedSchedule& tracked, const Job& job, Time since, Time present) {
  std::optional<Firing> fired, skipped;
  for (Duration span = 2s; !fired; span *= 8) {
    const Time from = job.runOnce || present - since <= span ? since : present - span;
    const auto next = [&](Time after) {
      return nextTime(job.cron, tracked.zone, after, intervalStartOf(*tracked.schedule, Time()));
    };
    for (auto time = next(from); time && *time <= present && !(fired && job.runOnce); time = next(*time)) {
      Firing firing = firingAt(*tracked.schedule, job, tracked.zone, *time);
      if (firing.skipReason.empty()) skipped.reset();
      (firing.skipReason.empty() ? fired : skipped) = std::move(firing);
    }
    if (from == since || (skipped && tracked.schedule->suspend)) break;
  }
  std::vector<Firing> firings;
  for (auto* firing : {&fired, &skipped}) {
    if (*firing) firings.push_back(std::move(**firing));
  }
  return firings;
}

}  // namespace

TrackedSchedule trackSchedule(SchedulePtr schedule, const Zone& fallback, ScheduleProgress progress, Time start) {
  TrackedSchedule tracked{std::move(schedule)};
  tracked.zone = zoneOf(*tracked.schedule, fallback);
  ByName<ScheduleProgress::OfJob> known = std::exchange(progress.jobs, {});
  for (const Job& job : tracked.schedule->jobs) {
    const std::string signature = signatureOf(job, tracked.zone);
    auto& it = known[job.name];
    // `since` never goes back, so neither an edit nor a step of the clock can bring a firing round again.
    if (it.schedule != signature) it = {signature, std::max(it.since, start)};
    progress.jobs[job.name] = it;
  }
  tracked.progress = std::move(progress);
  return tracked;
}

std::optional<Time> nextDueTime(const TrackedSchedule& tracked, const Job& job) {
  const auto& progress = tracked.progress.jobs.at(job.name);
  if (progress.done && job.runOnce) return std::nullopt;
  return nextTime(job.cron, tracked.zone, progress.since, intervalStartOf(*tracked.schedule, Time()));
}

std::vector<Firing> dueFirings(const std::vector<TrackedSchedule*>& schedules, Time present) {
  std::vector<Firing> firings;
  std::vector<Hold> holds;
  for (const TrackedSchedule* tracked : schedules) {
    const auto& deadline = tracked->schedule->deadline;
    for (const Job& job : tracked->schedule->jobs) {
      const auto& progress = tracked->progress.jobs.at(job.name);
      if (job.holdFor && progress.heldUntil) holds.push_back({*progress.heldUntil, job.targetSize, &job});
      if (const auto owed = nextDueTime(*tracked, job); !owed || *owed > present) continue;
      for (Firing& firing : latestOf(*tracked, job, progress.since, present)) {
        const bool retry = progress.result == "Failed" && progress.last == firing.time;
        if (deadline && firing.skipReason.empty() && !retry && floorTo(present, 1s) - firing.time > *deadline) {
          firing.skipReason = "it is older than startingDeadlineSeconds";
        }
        firings.push_back(std::move(firing));
      }
    }
  }
  std::vector<Firing*> all;
  all.reserve(firings.size());
  for (Firing& firing : firings) all.push_back(&firing);
  chooseWinner(all, holds);
  return firings;
}

void recordFiring(TrackedSchedule& tracked, const Firing& firing, const std::string& result,
                  const std::string& message) {
  auto& progress = tracked.progress.jobs.at(firing.job->name);
  // A skip that comes after a firing that failed must not clear that debt.
  if (result == "Skipped" && !firing.countsAsRun && progress.result == "Failed" && progress.last < firing.time &&
      !tracked.schedule->suspend)
    return;
  progress.last = firing.time;
  progress.result = result;
  progress.message = message;
  if (result == "Failed") return;
  progress.since = firing.time;
  progress.done = firing.countsAsRun && firing.job->runOnce;
  if (firing.countsAsRun && firing.job->holdFor) progress.heldUntil = firing.time + *firing.job->holdFor;
}

}  // namespace allot
