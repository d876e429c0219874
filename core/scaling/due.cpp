#include "core/scaling/due.h"

namespace allot {
namespace {

/// The job's last firing in (since, present], and a skip that came after it. It looks back over ever longer spans,
/// so that a year's downtime of a job for each second costs no more than a minute's.
std::vector<Firing> latestOf(const Followed& followed, const Job& job, Time since, Time present) {
  std::optional<Firing> fired, skipped;
  for (Duration span = 2s; !fired; span *= 8) {
    const Time from = job.runOnce || present - since <= span ? since : present - span;
    const auto next = [&](Time after) {
      return nextTime(job.cron, followed.zone, after, anchorOf(*followed.schedule, Time()));
    };
    for (auto time = next(from); time && *time <= present && !(fired && job.runOnce); time = next(*time)) {
      Firing firing = firingAt(*followed.schedule, job, followed.zone, *time);
      if (firing.skip.empty()) skipped.reset();
      (firing.skip.empty() ? fired : skipped) = std::move(firing);
    }
    if (from == since || (skipped && followed.schedule->suspend)) break;
  }
  std::vector<Firing> firings;
  for (auto* firing : {&fired, &skipped}) {
    if (*firing) firings.push_back(std::move(**firing));
  }
  return firings;
}

}  // namespace

Followed follow(SchedulePtr schedule, const Zone& fallback, ScheduleProgress progress, Time start) {
  Followed followed{std::move(schedule)};
  followed.zone = zoneOf(*followed.schedule, fallback);
  ByName<ScheduleProgress::OfJob> known = std::exchange(progress.jobs, {});
  for (const Job& job : followed.schedule->jobs) {
    const std::string signature = signatureOf(job, followed.zone);
    auto& it = known[job.name];
    // `since` never goes back, so neither an edit nor a step of the clock can bring a firing round again.
    if (it.schedule != signature) it = {signature, std::max(it.since, start)};
    progress.jobs[job.name] = it;
  }
  followed.progress = std::move(progress);
  return followed;
}

std::optional<Time> nextOwed(const Followed& followed, const Job& job) {
  const auto& progress = followed.progress.jobs.at(job.name);
  if (progress.done && job.runOnce) return std::nullopt;
  return nextTime(job.cron, followed.zone, progress.since, anchorOf(*followed.schedule, Time()));
}

std::vector<Firing> dueFirings(const std::vector<Followed*>& schedules, Time present) {
  std::vector<Firing> firings;
  std::vector<Hold> holds;
  for (const Followed* followed : schedules) {
    const auto& deadline = followed->schedule->deadline;
    for (const Job& job : followed->schedule->jobs) {
      const auto& progress = followed->progress.jobs.at(job.name);
      if (job.holdFor && progress.heldUntil) holds.push_back({*progress.heldUntil, job.targetSize, &job});
      if (const auto owed = nextOwed(*followed, job); !owed || *owed > present) continue;
      for (Firing& firing : latestOf(*followed, job, progress.since, present)) {
        const bool retry = progress.result == "Failed" && progress.last == firing.time;
        if (deadline && firing.skip.empty() && !retry && floorTo(present, 1s) - firing.time > *deadline) {
          firing.skip = "it is older than startingDeadlineSeconds";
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

void settle(Followed& followed, const Firing& firing, const std::string& result, const std::string& message) {
  auto& progress = followed.progress.jobs.at(firing.job->name);
  // A skip that comes after a firing that failed must not clear that debt.
  if (result == "Skipped" && !firing.spent && progress.result == "Failed" && progress.last < firing.time &&
      !followed.schedule->suspend)
    return;
  progress.last = firing.time;
  progress.result = result;
  progress.message = message;
  if (result == "Failed") return;
  progress.since = firing.time;
  progress.done = firing.spent && firing.job->runOnce;
  if (firing.spent && firing.job->holdFor) progress.heldUntil = firing.time + *firing.job->holdFor;
}

}  // namespace allot
