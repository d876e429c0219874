#include "core/scaling/due.h"

#include <algorithm>
#include <utility>

namespace allot {
namespace {

std::optional<Time> nextTimeOf(const TrackedSchedule& tracked, const Job& job, Time after) {
  return nextTime(job.cron, tracked.zone, after, intervalStartOf(*tracked.schedule, Time()));
}

/// What a job has to do for a span of time.
struct LatestFirings {
  std::optional<Firing> fired;    ///< Its last firing. For a job with `runOnce`, its first.
  std::optional<Firing> skipped;  ///< Its last skipped firing, if that came after `fired`.
};

/// Goes through each of the job's times after `from`, up to and including `present`.
LatestFirings scanFirings(const TrackedSchedule& tracked, const Job& job, Time from, Time present) {
  LatestFirings latest;
  for (auto time = nextTimeOf(tracked, job, from); time && *time <= present; time = nextTimeOf(tracked, job, *time)) {
    Firing firing = firingAt(*tracked.schedule, job, tracked.zone, *time);
    if (firing.skipped()) {
      latest.skipped = std::move(firing);
      continue;
    }
    latest = {.fired = std::move(firing)};
    if (job.runOnce) break;
  }
  return latest;
}

/// Gives what `scanFirings` would, but looks back from `present` over ever longer spans. So a year's downtime costs no
/// more than a minute's, even for a job that fires each second.
LatestFirings findLatestFirings(const TrackedSchedule& tracked, const Job& job, Time since, Time present) {
  const bool suspended = tracked.schedule->suspend;
  const bool needsFirstFiring = job.runOnce && !suspended;
  for (Duration span = 2s; span < present - since && !needsFirstFiring; span *= 8) {
    LatestFirings latest = scanFirings(tracked, job, present - span, present);
    // A suspended schedule has only skips, however far back we look.
    if (latest.fired || (latest.skipped && suspended)) return latest;
  }
  return scanFirings(tracked, job, since, present);
}

/// The deadline is for starting, so it doesn't stop the retries of a firing that has failed.
bool missedDeadline(const Firing& firing, const ScheduleProgress::OfJob& progress, Time present) {
  const std::optional<Duration>& deadline = firing.schedule->deadline;
  const bool isRetry = progress.result == "Failed" && progress.last == firing.time;
  return deadline && !isRetry && floorTo(present, 1s) - firing.time > *deadline;
}

}  // namespace

TrackedSchedule trackSchedule(SchedulePtr schedule, const Zone& defaultZone, ScheduleProgress progress, Time start) {
  const Zone zone = zoneOf(*schedule, defaultZone);
  ByName<ScheduleProgress::OfJob> previous = std::exchange(progress.jobs, {});
  for (const Job& job : schedule->jobs) {
    ScheduleProgress::OfJob ofJob = previous[job.name];
    const std::string signature = signatureOf(job, zone);
    // `since` never goes back, so neither an edit nor a step of the clock can make a job fire twice for one time.
    if (ofJob.schedule != signature) ofJob = {.schedule = signature, .since = std::max(ofJob.since, start)};
    progress.jobs[job.name] = std::move(ofJob);
  }
  return {std::move(schedule), zone, std::move(progress)};
}

bool forgetFutureProgress(TrackedSchedule& tracked, Time present) {
  // A smaller lead, such as another replica's clock may have, is waited out, so that no job fires twice for one time.
  constexpr Duration kTolerableLead = 1h;
  bool changed = false;
  for (auto& [name, job] : tracked.progress.jobs) {
    if (job.since <= present + kTolerableLead) continue;
    job = {.schedule = job.schedule, .since = present};
    changed = true;
  }
  return changed;
}

std::optional<Time> nextDueTime(const TrackedSchedule& tracked, const Job& job) {
  const ScheduleProgress::OfJob& progress = tracked.progress.jobs.at(job.name);
  if (progress.done && job.runOnce) return std::nullopt;
  return nextTimeOf(tracked, job, progress.since);
}

std::vector<Firing> dueFirings(const std::vector<TrackedSchedule*>& schedules, Time present) {
  std::vector<Firing> firings;
  std::vector<Hold> holds;
  for (const TrackedSchedule* tracked : schedules) {
    for (const Job& job : tracked->schedule->jobs) {
      const ScheduleProgress::OfJob& progress = tracked->progress.jobs.at(job.name);
      if (job.holdFor && progress.heldUntil) holds.push_back({*progress.heldUntil, job.targetSize, &job});
      const std::optional<Time> due = nextDueTime(*tracked, job);
      if (!due || *due > present) continue;

      LatestFirings latest = findLatestFirings(*tracked, job, progress.since, present);
      if (latest.fired && missedDeadline(*latest.fired, progress, present)) {
        latest.fired->skipReason = "it is older than startingDeadlineSeconds";
      }
      if (latest.fired) firings.push_back(std::move(*latest.fired));
      if (latest.skipped) firings.push_back(std::move(*latest.skipped));
    }
  }
  std::vector<Firing*> candidates;
  candidates.reserve(firings.size());
  for (Firing& firing : firings) candidates.push_back(&firing);
  chooseWinner(candidates, holds);
  return firings;
}

void recordFiring(TrackedSchedule& tracked, const Firing& firing, const std::string& result,
                  const std::string& message) {
  ScheduleProgress::OfJob& progress = tracked.progress.jobs.at(firing.job->name);
  // A skip on an excluded day doesn't replace an earlier firing that failed. That one must still be retried.
  const bool onExcludedDay = result == "Skipped" && !firing.countsAsRun && !tracked.schedule->suspend;
  const bool earlierFiringFailed = progress.result == "Failed" && progress.last < firing.time;
  if (onExcludedDay && earlierFiringFailed) return;

  progress.last = firing.time;
  progress.result = result;
  progress.message = message;
  if (result == "Failed") return;
  progress.since = firing.time;
  progress.done = firing.countsAsRun && firing.job->runOnce;
  if (firing.countsAsRun && firing.job->holdFor) progress.heldUntil = firing.time + *firing.job->holdFor;
}

}  // namespace allot
