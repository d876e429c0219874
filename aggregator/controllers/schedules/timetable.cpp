#include "aggregator/controllers/schedules/timetable.h"

#include <algorithm>
#include <utility>

#include "shared/base/error.h"

namespace allot {
namespace {

constexpr Duration kMaxSleep = 250ms;
constexpr Duration kLookForFutureEvery = 10s;
constexpr Duration kFirstRetryPause = 1s;
constexpr Duration kMaxRetryPause = 8s;

std::string describe(const Firing& firing) {
  const std::string current = firing.before.replicas ? std::to_string(*firing.before.replicas) : "unknown";
  std::string text =
      fmt::format("current replicas: {}, desired replicas: {}", current, firing.after.replicas.value_or(firing.size));
  if (const auto& hpa = firing.after.hpa) text += fmt::format(", HPA from {} to {}", hpa->min, hpa->max);
  return firing.note.empty() ? text : text + "; " + firing.note;
}

FiringOutcome outcomeOf(const Firing& firing, const std::optional<std::string>& failure, std::string_view success) {
  if (!firing.skipReason.empty()) return {.firing = firing, .result = "Skipped", .message = firing.skipReason};
  if (failure) return {.firing = firing, .result = "Failed", .message = *failure + "; " + describe(firing)};
  return {.firing = firing, .result = std::string(success), .message = describe(firing)};
}

Time dueOf(const Timetable::Target& target) {
  Time due = Time::max();
  for (const TrackedSchedule* tracked : target.schedules) {
    for (const Job& job : tracked->schedule->jobs) due = std::min(due, nextDueTime(*tracked, job).value_or(due));
  }
  return due;
}

void reschedule(Timetable::Target& target, bool failed, Time now) {
  target.retryPause = failed ? std::clamp(2 * target.retryPause, kFirstRetryPause, kMaxRetryPause) : Duration::zero();
  target.due = dueOf(target);
  if (target.due > now) return;
  // A retry waits, but never past a firing that is yet to come.
  target.due = now + std::max(target.retryPause, kFirstRetryPause);
  for (const TrackedSchedule* tracked : target.schedules) {
    const Time anchor = intervalStartOf(*tracked->schedule, Time());
    for (const Job& job : tracked->schedule->jobs) {
      if (const auto next = nextTime(job.cron, tracked->zone, now, anchor)) target.due = std::min(target.due, *next);
    }
  }
}

}  // namespace

Firing* Timetable::Round::winner() {
  const auto found = std::ranges::find_if(firings, [](const Firing& firing) { return firing.skipReason.empty(); });
  return found == firings.end() ? nullptr : &*found;
}

bool Timetable::sync(const Snapshot& snapshot, const Index<Schedule>& schedules, const Track& track) {
  const KindSnapshotPtr* current = lookup(*snapshot.kinds, Schedule::kKind);
  if (current == nullptr || *current == synced_) return false;
  const auto isGone = [&](const auto& entry) {
    const Meta& meta = entry.second.schedule->meta;
    const Schedule* listed = schedules.find(meta.ns, meta.name);
    return listed == nullptr || listed->meta.uid != meta.uid;
  };
  bool changed = std::erase_if(tracked_, isGone) > 0;
  const Zone zone = findZone(snapshot.timeZone);
  for (const Schedule& schedule : schedules) {
    const std::string name = schedule.meta.qualifiedName();
    const TrackedSchedule* known = find(name);
    if (known != nullptr && (known->schedule.get() == &schedule || known->schedule->meta.spec == schedule.meta.spec))
      continue;
    tracked_.insert_or_assign(name, track(schedules.share(schedule.meta.ns, schedule.meta.name), zone, known));
    changed = true;
  }
  synced_ = *current;
  if (!changed) return false;
  groupByTarget();
  lookedForFuture_.reset();
  return true;
}

std::vector<std::string> Timetable::forgetFuture(Time now) {
  std::vector<std::string> changed;
  if (lookedForFuture_ && std::chrono::abs(now - *lookedForFuture_) < kLookForFutureEvery) return changed;
  lookedForFuture_ = now;
  for (auto& [name, tracked] : tracked_) {
    if (forgetFutureProgress(tracked, now)) changed.push_back(name);
  }
  if (!changed.empty()) groupByTarget();
  return changed;
}

void Timetable::groupByTarget() {
  targets_.clear();
  for (auto& entry : tracked_) {
    const Schedule& schedule = *entry.second.schedule;
    targets_[keyOf(schedule.meta.ns, schedule.target)].schedules.push_back(&entry.second);
  }
  for (auto& entry : targets_) entry.second.due = dueOf(entry.second);
  earliestDue_.reset();
}

Time Timetable::earliestDue() {
  if (earliestDue_) return *earliestDue_;
  Time earliest = Time::max();
  for (const auto& entry : targets_) earliest = std::min(earliest, entry.second.due);
  earliestDue_ = earliest;
  return earliest;
}

std::vector<Timetable::Round> Timetable::roundsDue(Time now) {
  std::vector<Round> rounds;
  if (earliestDue() > now) return rounds;
  for (auto& entry : targets_) {
    Target& target = entry.second;
    if (target.due <= now) rounds.push_back({.target = &target, .firings = dueFirings(target.schedules, now)});
  }
  return rounds;
}

std::vector<FiringOutcome> Timetable::conclude(Round& round, std::string_view success, Time now) {
  std::vector<FiringOutcome> changed;
  for (const Firing& firing : round.firings) {
    TrackedSchedule& tracked = scheduleOf(firing);
    FiringOutcome outcome = outcomeOf(firing, round.failure, success);
    const auto& lastTry = tracked.progress.jobs.at(firing.job->name);
    const bool isNew = lastTry.last != firing.time || lastTry.result != outcome.result;
    recordFiring(tracked, firing, outcome.result, outcome.message);
    if (isNew) changed.push_back(std::move(outcome));
  }
  reschedule(*round.target, round.failure.has_value(), now);
  earliestDue_.reset();
  return changed;
}

Duration Timetable::timeUntilDue(Time now) {
  const Time wakeAt = std::min(earliestDue(), now + kMaxSleep);
  return std::max<Duration>(wakeAt - now, 1ms);
}

}  // namespace allot
