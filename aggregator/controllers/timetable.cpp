#include "aggregator/controllers/timetable.h"

#include "core/scaling/timeline.h"
#include "shared/base/error.h"

namespace allot {
namespace {

constexpr Duration kLongestSleep = 250ms;

std::string describe(const Firing& firing) {
  std::string text = fmt::format("current replicas: {}, desired replicas: {}",
                                 firing.before.replicas ? std::to_string(*firing.before.replicas) : "unknown",
                                 firing.after.replicas.value_or(firing.size));
  if (const auto& hpa = firing.after.hpa) text += fmt::format(", HPA from {} to {}", hpa->min, hpa->max);
  return firing.note.empty() ? text : text + "; " + firing.note;
}

Time dueOf(const Timetable::Target& target) {
  Time due = Time::max();
  for (const TrackedSchedule* followed : target.schedules) {
    for (const Job& job : followed->schedule->jobs) due = std::min(due, nextDueTime(*followed, job).value_or(due));
  }
  return due;
}

void reschedule(Timetable::Target& target, bool failed, Time present) {
  target.pause = failed ? std::clamp<Duration>(2 * target.pause, 1s, 8s) : 0s;
  target.due = dueOf(target);
  if (target.due > present) return;
  // A retry waits, but never past a firing that is yet to come.
  target.due = present + std::max<Duration>(target.pause, 1s);
  for (const TrackedSchedule* followed : target.schedules) {
    for (const Job& job : followed->schedule->jobs) {
      target.due =
          std::min(target.due, nextTime(job.cron, followed->zone, present, intervalStartOf(*followed->schedule, Time()))
                                   .value_or(target.due));
    }
  }
}

}  // namespace

Firing* Timetable::Round::winner() {
  const auto found = std::ranges::find(firings, "", &Firing::skipReason);
  return found == firings.end() ? nullptr : &*found;
}

void Timetable::sync(const Snapshot& snapshot, const Begin& begin) {
  if (snapshot.kinds == kinds_) return;
  const Zone zone = findZone(snapshot.timeZone);
  const Index<Schedule> schedules = snapshot.all<Schedule>().seenSoFar();
  bool changed = std::erase_if(followed_, [&](const auto& entry) {
                   const Meta& meta = entry.second.schedule->meta;
                   const Schedule* present = schedules.find(meta.ns, meta.name);
                   return present == nullptr || present->meta.uid != meta.uid;
                 }) > 0;
  for (const Schedule& schedule : schedules) {
    const std::string key = schedule.meta.key();
    const TrackedSchedule* known = find(key);
    if (known != nullptr && (known->schedule.get() == &schedule || known->schedule->meta.spec == schedule.meta.spec))
      continue;
    followed_.insert_or_assign(key, begin(schedules.share(schedule.meta.ns, schedule.meta.name), zone, known));
    changed = true;
  }
  kinds_ = snapshot.kinds;
  if (!changed) return;
  targets_.clear();
  for (auto& entry : followed_) {
    TrackedSchedule& followed = entry.second;
    targets_[keyOf(followed.schedule->meta.ns, followed.schedule->target)].schedules.push_back(&followed);
  }
  for (auto& entry : targets_) entry.second.due = dueOf(entry.second);
}

std::vector<Timetable::Round> Timetable::roundsDue(Time present) {
  std::vector<Round> rounds;
  for (auto& entry : targets_) {
    if (entry.second.due <= present) rounds.push_back({&entry.second, dueFirings(entry.second.schedules, present)});
  }
  return rounds;
}

void Timetable::conclude(Round& round, std::string_view success, Time present, std::vector<Outcome>& news) {
  for (const Firing& firing : round.firings) {
    TrackedSchedule& followed = of(firing);
    const bool skipped = !firing.skipReason.empty(), failed = !skipped && !round.failure.empty();
    const std::string result(skipped ? "Skipped" : failed ? "Failed" : success);
    const std::string message = skipped  ? firing.skipReason
                                : failed ? fmt::format("{}; {}", round.failure, describe(firing))
                                         : describe(firing);
    const auto& progress = followed.progress.jobs.at(firing.job->name);
    if (progress.last != firing.time || progress.result != result) news.push_back({&firing, result, message});
    recordFiring(followed, firing, result, message);
  }
  reschedule(*round.target, !round.failure.empty(), present);
}

Duration Timetable::pause() const {
  const Time present = now();
  Time soonest = present + kLongestSleep;
  for (const auto& entry : targets_) soonest = std::min(soonest, entry.second.due);
  return std::max<Duration>(soonest - present, 1ms);
}

}  // namespace allot
