#include "aggregator/controllers/schedules/schedule_controller.h"

#include <algorithm>
#include <optional>

#include "aggregator/cluster/kinds/kinds.h"
#include "aggregator/controllers/schedules/fire.h"
#include "aggregator/controllers/schedules/schedule_status.h"
#include "shared/base/log.h"

namespace allot {
namespace {

using runtime::Apply;
using runtime::Event;
using runtime::Instant;
using runtime::Reconciled;
using runtime::Result;

/// Between two batches of statuses, any firing that has fallen due goes first.
constexpr size_t kStatusesPerBatch = 32;
constexpr int kMaxStatusConflicts = 3;
constexpr Duration kWaitForWebhook = 5s;
constexpr Duration kCheckWebhookEvery = 50ms;

Event eventOf(const FiringOutcome& outcome, Time now) {
  const Firing& firing = outcome.firing;
  const Meta& meta = firing.schedule->meta;
  return {.about = runtime::involvedObject(meta),
          .identity = meta.uid + firing.job->name + formatTime(firing.time) + outcome.result,
          .type = outcome.result == "Succeed" ? Event::Type::Normal : Event::Type::Warning,
          .reason = outcome.result,
          .message = fmt::format("Job {}: {}", firing.job->name, outcome.message),
          .time = now};
}

}  // namespace

Reconciled ScheduleController::reconcile(const Snapshot& snapshot, Instant now) {
  if (webhookGates_ && now.steady < started_.steady + kWaitForWebhook && !webhookGates_())
    return {.requeueAfter = kCheckWebhookEvery};
  webhookGates_ = nullptr;

  const Known<Schedule> known = snapshot.all<Schedule>();
  const std::optional<Index<Schedule>> schedules = known.ifComplete();
  if (schedules) sync(snapshot, *schedules, now.wall);
  for (const std::string& name : timetable_.forgetFuture(now.wall)) {
    log::warning("{} was marked as done up to a time in the future, and now goes on from the present", name);
    unsaved_.add(name);
  }
  rounds_ = timetable_.roundsDue(now.wall);
  roundsTime_ = now.wall;
  if (rounds_.empty()) {
    Reconciled work = saveStatuses(now);
    if (schedules) reportInvalidSchedules(work, *schedules, now);
    return work;
  }
  if (schedules) return fireRounds();
  for (Timetable::Round& round : rounds_) round.failure = "schedules can't be watched: " + known.health().why;
  return concludeRounds(now);
}

Reconciled ScheduleController::handleResults(const std::vector<Result>& results, Instant now) {
  if (!rounds_.empty()) {
    for (size_t i = 0; i < rounds_.size(); ++i) {
      if (!results[i].ok()) rounds_[i].failure = results[i].message();
    }
    return concludeRounds(now);
  }
  handleStatusResults(results, now);
  return {.requeueAfter = timeUntilWork(now)};
}

Reconciled ScheduleController::finish(Instant now) {
  rounds_.clear();
  // Each status that was backing off gets one more try.
  if (!std::exchange(finishing_, true)) {
    for (const std::string& name : unsaved_.ready(runtime::SteadyTime::max(), unsaved_.size())) {
      unsaved_.forget(name);
      unsaved_.add(name);
    }
  }
  return saveStatuses(now);
}

Duration ScheduleController::timeUntilWork(Instant now) {
  return unsaved_.timeUntilReady(now.steady, timetable_.timeUntilDue(now.wall));
}

void ScheduleController::sync(const Snapshot& snapshot, const Index<Schedule>& schedules, Time now) {
  const auto start = [&](const SchedulePtr& schedule, const Zone& zone, const TrackedSchedule* known) {
    return startTracking(schedule, zone, known, now);
  };
  if (!timetable_.sync(snapshot, schedules, start)) return;
  const auto isGone = [&](const std::string& name) { return timetable_.find(name) == nullptr; };
  std::erase_if(statuses_, [&](const auto& entry) { return isGone(entry.first); });
  unsaved_.forgetIf(isGone);
}

TrackedSchedule ScheduleController::startTracking(const SchedulePtr& schedule, const Zone& zone,
                                                  const TrackedSchedule* known, Time now) {
  const Meta& meta = schedule->meta;
  if (known == nullptr) statuses_.insert_or_assign(meta.qualifiedName(), StoredStatus(meta.status));
  // What we know ourselves is never behind what the watch shows.
  TrackedSchedule tracked =
      known != nullptr ? trackSchedule(schedule, zone, known->progress, schedule->edited.value_or(now))
                       : trackSchedule(schedule, zone, schedule->progress, schedule->edited.value_or(meta.created));
  if (statusOf(tracked) != meta.status) unsaved_.add(meta.qualifiedName());
  return tracked;
}

StoredStatus& ScheduleController::statusOfSchedule(const TrackedSchedule& tracked) {
  return statuses_.at(tracked.schedule->meta.qualifiedName());
}

Reconciled ScheduleController::fireRounds() {
  Reconciled work;
  for (Timetable::Round& round : rounds_)
    work.sequences.push_back({.run = [this, &round](const Apply& apply) { fireRound(apply, round); }});
  return work;
}

/// It runs concurrently with other rounds, and changes only the schedules of its own target.
void ScheduleController::fireRound(const Apply& apply, Timetable::Round& round) {
  // What fell due before this term may have been fired by the last leader, whose status the watch may not show yet.
  const bool inherited =
      std::ranges::any_of(round.firings, [&](const Firing& firing) { return firing.time <= started_.wall; });
  if (inherited) refreshRound(apply, round);
  for (int tries = 1;; ++tries) {
    Firing* winner = round.winner();
    if (winner == nullptr) return;
    TrackedSchedule& tracked = timetable_.scheduleOf(*winner);
    StoredStatus& status = statusOfSchedule(tracked);
    // This replica may have made the firing, and have died before it could write the status.
    if (inherited && journal_.hasSucceeded(*winner)) return restoreFromIntent(*winner, tracked, status);
    if (fire(apply, *winner, tracked, status) == FireResult::Done) return;
    if (tries == kMaxStatusConflicts) fail(Fault::Conflict, "somebody else keeps writing the schedule's status");
    refreshRound(apply, round);
  }
}

void ScheduleController::refreshRound(const Apply& apply, Timetable::Round& round) {
  for (TrackedSchedule* tracked : round.target->schedules) statusOfSchedule(*tracked).refresh(apply, *tracked);
  round.firings = dueFirings(round.target->schedules, roundsTime_);
}

Reconciled ScheduleController::concludeRounds(Instant now) {
  std::vector<history::FiringRecord> records;
  std::vector<Event> events;
  for (Timetable::Round& round : rounds_) {
    if (const Firing* winner = round.winner()) {
      unsaved_.add(winner->schedule->meta.qualifiedName());  // Its status may hold an intent that is now over.
      if (!round.failure) noteApplied(round, *winner);
    }
    for (const FiringOutcome& outcome : timetable_.conclude(round, "Succeed", roundsTime_)) {
      const Firing& firing = outcome.firing;
      const std::string name = firing.schedule->meta.qualifiedName();
      unsaved_.add(name);
      const bool fired = firing.skipReason.empty();
      if (fired) log::info("{}, job {}: {}: {}", name, firing.job->name, outcome.result, outcome.message);
      // A skip that the user has asked for, such as an excluded day, has no note and leaves no Event.
      if (fired || !firing.note.empty()) events.push_back(eventOf(outcome, roundsTime_));
      records.push_back(outcome.record(now.wall));
    }
  }
  rounds_.clear();
  // The statuses follow at once, so that they are written even if firings are due all the time.
  Reconciled next = saveStatuses(now);
  next.records.firings = std::move(records);
  next.events = std::move(events);
  return next;
}

/// `applied` is how a finding notices that somebody has undone a firing. Only a target's last firing can be undone.
void ScheduleController::noteApplied(Timetable::Round& round, const Firing& winner) {
  for (TrackedSchedule* tracked : round.target->schedules) {
    if (tracked->progress.applied) unsaved_.add(tracked->schedule->meta.qualifiedName());
    tracked->progress.applied.reset();
  }
  timetable_.scheduleOf(winner).progress.applied = winner.after.hpa ? winner.after.hpa->min : winner.size;
}

Reconciled ScheduleController::saveStatuses(Instant now) {
  Reconciled work{.requeueAfter = timeUntilWork(now)};
  for (const std::string& name : unsaved_.ready(now.steady, kStatusesPerBatch)) {
    TrackedSchedule* tracked = timetable_.find(name);
    const auto save = [this, tracked](const Apply& apply) { statusOfSchedule(*tracked).save(apply, *tracked); };
    work.sequences.push_back({.key = name, .run = save});
  }
  return work;
}

void ScheduleController::reportInvalidSchedules(Reconciled& work, const Index<Schedule>& schedules, Instant now) {
  std::set<std::string> invalid;
  for (const ObjectPtr& object : schedules.invalid()) {
    const Meta& meta = object->meta;
    const std::string key = meta.uid + object->error;
    invalid.insert(key);
    if (!invalid_.contains(key)) {
      unreported_.add(key);
      work.events.push_back({.about = runtime::involvedObject(meta),
                             .identity = key,
                             .type = Event::Type::Warning,
                             .reason = "Failed",
                             .message = object->error,
                             .time = now.wall});
    }
    if (!unreported_.isReady(key, now.steady) || work.actions.size() == kStatusesPerBatch) continue;
    work.actions.push_back({.key = key,
                            .verb = runtime::Verb::MergePatch,
                            .path = pathOf(meta) + "/status",
                            .body = encodeErrorPatch(object->error),
                            .timeout = 5s});
  }
  invalid_ = std::move(invalid);
  unreported_.forgetIf([&](const std::string& key) { return !invalid_.contains(key); });
}

void ScheduleController::handleStatusResults(const std::vector<Result>& results, Instant now) {
  bool logged = false;
  for (const Result& result : results) {
    const bool isErrorReport = invalid_.contains(result.key);
    runtime::WorkQueue& queue = isErrorReport ? unreported_ : unsaved_;
    if (result.ok() || result.outcome == runtime::Outcome::NotFound) {
      queue.forget(result.key);
    } else if (queue.retryLater(result.key, now.steady) == 1 && !std::exchange(logged, true)) {
      log::warning("writing the status of {}: {}", isErrorReport ? "a schedule" : result.key, result.message());
    }
  }
}

}  // namespace allot
