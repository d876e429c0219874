#include "aggregator/controllers/scaling.h"

#include "aggregator/cluster/decode/kinds.h"
#include "aggregator/controllers/resize.h"
#include "aggregator/controllers/schedule_status.h"
#include "aggregator/store/records/firings.h"
#include "shared/base/log.h"
#include "shared/base/wait.h"
#include "shared/json/writer.h"

namespace allot {

using Clock = std::chrono::steady_clock;

static constexpr size_t kSavesPerRound = 32;
static constexpr Duration kFarewell = 2s;

ScalingController::ScalingController(std::shared_ptr<kube::Cluster> cluster, Caches& caches, history::Database& db,
                                     std::function<bool()> ready)
    : cluster_(std::move(cluster)),
      caches_(caches),
      db_(db),
      ready_(std::move(ready)),
      clients_(cluster_, abort_.get_token()),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

ScalingController::~ScalingController() {
  const std::future<void> ended = ended_.get_future();
  thread_.request_stop();
  ended.wait_for(kFarewell);
  abort_.request_stop();
}

void ScalingController::run(const std::stop_token& stop) {
  for (int waits = 0; waits < 100 && !ready_(); ++waits) sleepFor(50ms, stop);
  const auto backlog = [this] { return !unsaved_.empty() && saveAfter_ <= Clock::now(); };
  for (Duration pause{}; sleepFor(pause, stop) && cluster_->mayWrite();) {
    try {
      const Snapshot snapshot = caches_.snapshotOfObjects();
      timetable_.sync(snapshot, std::bind_front(&ScalingController::begin, this));
      std::erase_if(books_, [&](const auto& entry) { return timetable_.find(entry.first) == nullptr; });
      fireDue();
      if (backlog()) saveSome();
      reportInvalid(snapshot);
      pause = backlog() ? 0s : timetable_.pause();
    } catch (const std::exception& error) {
      if (!stop.stop_requested()) log::warning("firing schedules: {}", error.what());
      pause = 1s;
    }
  }
  for (saveAfter_ = {}; backlog() && cluster_->mayWrite();) saveSome();
  ended_.set_value();
}

TrackedSchedule ScalingController::begin(const SchedulePtr& schedule, const Zone& zone, const TrackedSchedule* known) {
  const std::string key = schedule->meta.key();
  if (known == nullptr) books_[key] = {StoredStatus(schedule->meta.status)};
  // What we know ourselves is never behind what the watch shows.
  TrackedSchedule followed =
      known != nullptr
          ? trackSchedule(schedule, zone, known->progress, schedule->edited.value_or(now()))
          : trackSchedule(schedule, zone, schedule->progress, schedule->edited.value_or(schedule->meta.created));
  if (statusOf(followed) != schedule->meta.status) unsaved_.insert(key);
  return followed;
}

void ScalingController::fireDue() {
  const Time present = now();
  std::vector<Round> rounds = timetable_.roundsDue(present);
  clients_.forEach(rounds.size(), [&](kube::Client& client, size_t i) {
    try {
      carryOut(client, rounds[i], present);
    } catch (const Error& error) {
      rounds[i].failure = error.what();
    }
  });
  std::vector<Timetable::Outcome> news;
  for (Round& round : rounds) {
    timetable_.conclude(round, "Succeed", present, news);
    if (round.winner() != nullptr && round.failure.empty()) noteApplied(round);
  }
  if (news.empty()) return;
  for (const auto& outcome : news) announce(outcome, present);
  try {
    db_.transact([&] {
      for (const auto& it : news) history::saveFiring(db_, history::recordOf(*it.firing, it.result, it.message, now()));
    });
  } catch (const Error& error) {  // The status must be written all the same.
    log::warning("storing firings: {}", error.what());
  }
}

void ScalingController::carryOut(kube::Client& client, Round& round, Time present) {
  bool applied = false;
  // What fell due before this run may have been fired by the one before, here or on another replica.
  if (std::ranges::any_of(round.firings, [&](const Firing& firing) { return firing.time <= started_; })) {
    for (TrackedSchedule* followed : round.target->schedules)
      books_.at(followed->schedule->meta.key()).status.refresh(client, *followed);
    round.firings = dueFirings(round.target->schedules, present);
    if (const Firing* winner = round.winner()) db_.transact([&] { applied = history::hasSucceeded(db_, *winner); });
  }
  if (Firing* winner = round.winner(); winner != nullptr && !applied)
    resize(client, *winner, timetable_.of(*winner).progress.headroom);
}

/// Only the last to fire can be undone.
void ScalingController::noteApplied(Round& round) {
  for (TrackedSchedule* followed : round.target->schedules) {
    if (std::exchange(followed->progress.applied, std::nullopt)) unsaved_.insert(followed->schedule->meta.key());
  }
  const Firing& winner = *round.winner();
  timetable_.of(winner).progress.applied = winner.after.hpa ? winner.after.hpa->min : winner.size;
}

void ScalingController::announce(const Timetable::Outcome& outcome, Time present) {
  const Firing& firing = *outcome.firing;
  const Meta& meta = firing.schedule->meta;
  unsaved_.insert(meta.key());
  if (firing.skipReason.empty()) {
    log::info("{}, job {}: {}: {}", meta.qualifiedName(), firing.job->name, outcome.result, outcome.message);
  } else if (firing.note.empty()) {
    return;
  }
  books_.at(meta.key())
      .untold.push_back({meta, meta.uid + firing.job->name + formatTime(firing.time) + outcome.result,
                         outcome.result != "Succeed", outcome.result,
                         fmt::format("Job {}: {}", firing.job->name, outcome.message), present});
}

void ScalingController::reportInvalid(const Snapshot& snapshot) {
  for (const ObjectPtr& schedule : snapshot.all<Schedule>().seenSoFar().invalid()) {
    const std::string& why = schedule->error;
    if (!reported_.insert(schedule->meta.uid + why).second) continue;
    clients_.any().send({"PATCH",
                         pathOf(schedule->meta) + "/status",
                         {{"content-type", "application/merge-patch+json"}},
                         fmt::format(R"({{"status":{{"error":{},"next":null}}}})", json::toText(why))},
                        5s);
    postEvent(clients_.any(), {schedule->meta, schedule->meta.uid + why, true, "Failed", why, now()});
  }
}

void ScalingController::saveSome() {
  std::vector<std::string> batch;
  while (!unsaved_.empty() && batch.size() < kSavesPerRound) {
    std::string key = std::move(unsaved_.extract(unsaved_.begin()).value());
    if (timetable_.find(key) != nullptr) batch.push_back(std::move(key));
  }
  std::vector<std::string> failures(batch.size());
  clients_.forEach(batch.size(), [&](kube::Client& client, size_t i) {
    Books& books = books_.at(batch[i]);
    try {
      books.status.save(client, *timetable_.find(batch[i]));
      for (; !books.untold.empty(); books.untold.erase(books.untold.begin())) postEvent(client, books.untold.front());
    } catch (const Error& error) {
      if (error.fault() != Fault::NotFound) failures[i] = error.what();
    }
  });
  for (size_t i = 0; i < batch.size(); ++i) {
    if (failures[i].empty()) continue;
    unsaved_.insert(batch[i]);
    if (std::exchange(saveAfter_, Clock::now() + 2s) <= Clock::now())
      log::warning("writing the status of {}: {}", batch[i], failures[i]);
  }
}

}  // namespace allot
