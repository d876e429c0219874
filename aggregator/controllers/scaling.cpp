#include "aggregator/controllers/scaling.h"

#include "aggregator/controllers/resize.h"
#include "aggregator/controllers/schedule_status.h"
#include "aggregator/history/firings.h"
#include "aggregator/scaling/timeline.h"
#include "aggregator/sources/rule.h"
#include "shared/base/log.h"
#include "shared/base/wait.h"

namespace allot {
namespace {

/// The wall clock is read again this often, so that a step of it delays no firing.
constexpr Duration kLongestSleep = 250ms;
constexpr size_t kSavesPerRound = 32;

std::string describe(const Firing& firing) {
  std::string text = fmt::format("current replicas: {}, desired replicas: {}",
                                 firing.before.replicas ? std::to_string(*firing.before.replicas) : "unknown",
                                 firing.after.replicas.value_or(firing.size));
  if (const auto& hpa = firing.after.hpa) text += fmt::format(", HPA from {} to {}", hpa->min, hpa->max);
  return firing.note.empty() ? text : text + "; " + firing.note;
}

}  // namespace

ScalingController::ScalingController(std::shared_ptr<kube::Cluster> cluster, State& state, history::Database& db,
                                     std::function<bool()> ready)
    : cluster_(std::move(cluster)),
      state_(state),
      db_(db),
      ready_(std::move(ready)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void ScalingController::run(const std::stop_token& stop) {
  Clients clients(cluster_, stop);
  for (int waits = 0; waits < 100 && !ready_(); ++waits) sleepFor(50ms, stop);
  for (Duration pause{}; sleepFor(pause, stop);) {
    pause = kLongestSleep;
    try {
      if (const Snapshot snapshot = state_.snapshotOfRules(); snapshot.rules != rules_) sync(snapshot);
      if (const Time present = now(); soonest_ <= present) fire(clients, present);
      if (!unsaved_.empty() && (saveAfter_ <= now() || saveAfter_ > now() + 1min)) save(clients);
      if (cluster_) reportInvalid(clients.any());
      const bool backlog = !unsaved_.empty() && saveAfter_ <= now();
      if (backlog || soonest_ < now() + pause) pause = backlog ? 0s : std::max<Duration>(soonest_ - now(), 1ms);
    } catch (const std::exception& error) {
      if (!stop.stop_requested()) log::warning("firing schedules: {}", error.what());
      pause = 1s;
    }
  }
}

Time ScalingController::dueOf(const Target& target) {
  Time due = Time::max();
  for (const Followed* followed : target.schedules) {
    for (const Job& job : followed->schedule().jobs) due = std::min(due, nextOwed(*followed, job).value_or(due));
  }
  return due;
}

void ScalingController::sync(const Snapshot& snapshot) {
  const Zone zone = findZone(snapshot.timeZone);
  bool changed = std::erase_if(tracked_, [&](const auto& entry) {
                   const RulePtr* rule = lookup(snapshot.rules->all, entry.first);
                   return rule == nullptr || (*rule)->meta.uid != entry.second.followed.rule->meta.uid ||
                          !std::holds_alternative<Schedule>((*rule)->body);
                 }) > 0;
  for (const Rule* rule : snapshot.rules->schedules) {
    const std::string key = rule->meta.key();
    Tracked& tracked = tracked_[key];
    const RulePtr& known = tracked.followed.rule;
    if (known && (known.get() == rule || known->meta.spec == rule->meta.spec)) continue;
    const auto& schedule = std::get<Schedule>(rule->body);
    // What we know ourselves is never behind what the watch shows. A rehearsal doesn't catch up on what it missed.
    const Time start = !cluster_ ? (known ? now() : std::max(started_, anchorOf(*rule, started_)))
                                 : schedule.edited.value_or(known ? now() : rule->meta.created);
    tracked.followed =
        follow(snapshot.rules->all.at(key), zone, known ? tracked.followed.progress : schedule.progress, start);
    if (!cluster_) {
      for (auto& job : tracked.followed.progress.jobs) job.second.since = std::max(job.second.since, started_);
    }
    if (cluster_ && statusOf(tracked.followed) != rule->meta.status) unsaved_.insert(key);
    changed = true;
  }
  rules_ = snapshot.rules;
  if (!changed) return;
  targets_.clear();
  for (auto& entry : tracked_) {
    Followed& followed = entry.second.followed;
    targets_[keyOf(followed.rule->meta.ns, followed.schedule().target)].schedules.push_back(&followed);
  }
  soonest_ = Time::max();
  for (auto& entry : targets_) soonest_ = std::min(soonest_, entry.second.due = dueOf(entry.second));
}

void ScalingController::fire(Clients& clients, Time present) {
  std::vector<Round> rounds;
  for (auto& entry : targets_) {
    if (entry.second.due <= present) rounds.push_back({&entry.second, dueFirings(entry.second.schedules, present)});
  }
  for (Round& round : rounds) {
    const auto winner = std::ranges::find(round.firings, "", &Firing::skip);
    if (winner == round.firings.end()) continue;
    round.winner = &*winner;
    // Only a firing from before this run can be in history already.
    if (cluster_ && winner->time <= started_)
      db_.transact([&] { round.applied = history::hasSucceeded(db_, *winner); });
    if (!cluster_) rehearse(*winner, trackedOf(*winner).followed);
  }
  clients.forEach(cluster_ ? rounds.size() : 0, [&](kube::Client& client, size_t i) {
    Round& round = rounds[i];
    try {
      if (round.winner != nullptr && !round.applied)
        resize(client, *round.winner, trackedOf(*round.winner).followed.progress.headroom);
    } catch (const Error& error) {
      round.failure = error.what();
    }
  });

  std::vector<Outcome> outcomes;
  for (Round& round : rounds) conclude(round, present, outcomes);
  soonest_ = Time::max();
  for (const auto& entry : targets_) soonest_ = std::min(soonest_, entry.second.due);
  db_.transact([&] {
    for (const Outcome& it : outcomes) history::saveFiring(db_, *it.firing, it.result, it.message, now());
  });
}

void ScalingController::rehearse(Firing& firing, Followed& followed) {
  const Snapshot snapshot = state_.snapshot();
  const TargetRef* workload = workloadBehind(*snapshot.rules, *firing.rule);
  if (workload == nullptr) return;
  firing.before.replicas = replicasNow(snapshot, firing.rule->meta.ns, *workload);
  if (const TargetRef& target = firing.schedule().target; target.kind == kHpaKind)
    firing.before.hpa = findHpa(*snapshot.rules, firing.rule->meta.ns, target.name)->bounds;
  firing.after =
      scaleTo(firing.before, firing.size, firing.schedule().keepHeadroom ? &followed.progress.headroom : nullptr);
}

void ScalingController::conclude(Round& round, Time present, std::vector<Outcome>& outcomes) {
  for (const Firing& firing : round.firings) {
    Tracked& tracked = trackedOf(firing);
    const Meta& meta = firing.rule->meta;
    const bool skipped = !firing.skip.empty(), failed = !skipped && !round.failure.empty();
    const std::string result = skipped ? "Skipped" : failed ? "Failed" : cluster_ ? "Succeed" : "DryRun";
    const std::string message = skipped  ? firing.skip
                                : failed ? fmt::format("{}; {}", round.failure, describe(firing))
                                         : describe(firing);
    const auto& progress = tracked.followed.progress.jobs.at(firing.job->name);
    const bool news = progress.last != firing.time || progress.result != result;
    settle(tracked.followed, firing, result, message);
    if (!news) continue;
    outcomes.push_back({&firing, result, message});
    if (!cluster_) continue;
    unsaved_.insert(meta.key());
    if (!skipped) log::info("{}, job {}: {}: {}", meta.qualifiedName(), firing.job->name, result, message);
    if (skipped && firing.note.empty()) continue;
    tracked.untold.push_back({meta, meta.uid + firing.job->name + formatTime(firing.time) + result, failed || skipped,
                              result, fmt::format("Job {}: {}", firing.job->name, message), present});
  }
  Target& target = *round.target;
  if (round.winner != nullptr && round.failure.empty() && cluster_) {
    for (Followed* followed : target.schedules) {  // Only the last to fire can be undone.
      if (std::exchange(followed->progress.applied, std::nullopt)) unsaved_.insert(followed->rule->meta.key());
    }
    const Firing& winner = *round.winner;
    trackedOf(winner).followed.progress.applied = winner.after.hpa ? winner.after.hpa->min : winner.size;
  }
  target.pause = round.failure.empty() ? 0s : std::clamp<Duration>(2 * target.pause, 1s, 8s);
  target.due = dueOf(target);
  if (target.due > present) return;
  // A retry waits, but never past a firing that is yet to come.
  target.due = present + std::max<Duration>(target.pause, 1s);
  for (const Followed* followed : target.schedules) {
    for (const Job& job : followed->schedule().jobs) {
      target.due =
          std::min(target.due,
                   nextTime(job.cron, followed->zone, present, anchorOf(*followed->rule, Time())).value_or(target.due));
    }
  }
}

void ScalingController::reportInvalid(kube::Client& client) {
  for (const Rule* rule : rules_->invalid) {
    const std::string& why = std::get<Invalid>(rule->body).why;
    if (rule->meta.kind != kSchedules.kind || !reported_.insert(rule->meta.uid + why).second) continue;
    client.send({"PATCH",
                 pathOf(rule->meta) + "/status",
                 {{"content-type", "application/merge-patch+json"}},
                 fmt::format(R"({{"status":{{"error":{},"next":null}}}})", json::toText(why))},
                5s);
    postEvent(client, {rule->meta, rule->meta.uid + why, true, "Failed", why, now()});
  }
}

void ScalingController::save(Clients& clients) {
  std::vector<Tracked*> batch;
  std::erase_if(unsaved_, [&](const std::string& key) {
    if (batch.size() == kSavesPerRound) return false;
    if (Tracked* tracked = lookup(tracked_, key)) batch.push_back(tracked);
    return true;
  });
  std::vector<std::string> failures(batch.size());
  clients.forEach(batch.size(), [&](kube::Client& client, size_t i) {
    Tracked& tracked = *batch[i];
    const Meta& meta = tracked.followed.rule->meta;
    try {
      // The test keeps it off a new object of the same name.
      const std::string patch = fmt::format(
          R"([{{"op":"test","path":"/metadata/uid","value":{}}},{{"op":"add","path":"/status","value":{}}}])",
          json::toText(meta.uid), statusOf(tracked.followed));
      const http::Response response = client.send(
          {"PATCH", pathOf(meta) + "/status", {{"content-type", "application/json-patch+json"}}, patch}, 5s);
      if (!response.ok() && response.status != 404) throw http::errorOf(response);
      for (; !tracked.untold.empty(); tracked.untold.erase(tracked.untold.begin()))
        postEvent(client, tracked.untold.front());
    } catch (const Error& error) {
      failures[i] = error.what();
    }
  });
  for (size_t i = 0; i < batch.size(); ++i) {
    if (failures[i].empty()) continue;
    const std::string& key = *unsaved_.insert(batch[i]->followed.rule->meta.key()).first;
    if (std::exchange(saveAfter_, now() + 2s) <= now()) log::warning("writing the status of {}: {}", key, failures[i]);
  }
}

}  // namespace allot
