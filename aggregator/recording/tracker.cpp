#include "aggregator/recording/tracker.h"

#include <algorithm>
#include <ctime>

#include "aggregator/store/records/kills.h"
#include "core/findings/idle_workloads.h"
#include "shared/base/error.h"
#include "shared/base/log.h"

namespace allot {
namespace {

/// Some checks go by the time, so even the results for an unchanged snapshot hold no longer than this.
constexpr Duration kResultsHoldFor = 1s;
/// A large cluster is never the same twice. Checks that take this long rest for nine times as long as they took.
constexpr Duration kSlowChecks = 250ms;

/// Unlike the clock, it doesn't make a small cluster look large on a busy machine.
Duration cpuTimeOfThread() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return std::chrono::seconds(used.tv_sec) + std::chrono::floor<Duration>(std::chrono::nanoseconds(used.tv_nsec));
}

}  // namespace

FindingTracker::FindingTracker(history::Database& db, bool followsOverTime, size_t maxUnsaved)
    : db_(db), followsOverTime_(followsOverTime), maxUnsaved_(maxUnsaved) {
  db_.read([&](history::Database& reader) {
    for (auto& episode : history::openEpisodes(reader)) {
      const std::string key = keyOf(episode.finding.type, episode.finding.subject);
      tracked_[key] = {.episode = std::move(episode), .lastFound = now(), .open = true, .stored = true};
    }
  });
}

CheckResults FindingTracker::find(const Snapshot& snapshot) {
  std::vector<Kill> kills;
  db_.read([&](history::Database& reader) {
    for (auto& stored : history::newestKills(reader, {.kind = "oom-kill", .from = snapshot.time - 15min}, 0, 1000))
      kills.push_back(std::move(stored.kill));
  });
  std::set<std::string> open;
  for (const auto& [key, tracked] : tracked_) {
    if (tracked.open) open.insert(open.end(), key);
  }
  const Duration age = std::chrono::abs(snapshot.time - costly_.made);
  const bool awaitsConfirmation =
      std::ranges::any_of(costly_.results.findings, [](const Finding& it) { return it.timeout > 0s; });
  const bool changed = awaitsConfirmation || costly_.kinds != snapshot.kinds || costly_.nodes != snapshot.nodeIndex ||
                       costly_.pods != snapshot.podIndex;
  // A forecast is costly, so it may take only a fiftieth of the time.
  if (age >= 50 * costly_.cost && (changed || age > 10min)) {
    const auto began = std::chrono::steady_clock::now();
    costly_ = {runChecks({snapshot, kills, open}, CheckCost::High),
               snapshot.kinds,
               snapshot.nodeIndex,
               snapshot.podIndex,
               snapshot.time,
               std::chrono::round<Duration>(std::chrono::steady_clock::now() - began)};
  }
  CheckResults results = runChecks({snapshot, kills, open}, CheckCost::Low);
  results.add(costly_.results);
  return results;
}

void FindingTracker::noteFound(Finding finding, const std::string& key, Time time) {
  Tracked& tracked =
      tracked_.try_emplace(key, Tracked{.episode = {.firstFound = time}, .firstObserved = finding.observed})
          .first->second;
  tracked.lastFound = time;
  if (tracked.open && tracked.episode.finding.severity != finding.severity) tracked.unsaved = true;
  const bool confirmed = !followsOverTime_ || finding.observed - tracked.firstObserved >= finding.timeout;
  if (!tracked.open && confirmed) {
    tracked.open = true;
    tracked.unsaved = true;
    tracked.episode.opened = time;
  }
  tracked.episode.finding = std::move(finding);
}

void FindingTracker::closeMissing(const std::set<std::string>& found, const CheckResults& results,
                                  const Snapshot& snapshot) {
  std::erase_if(tracked_, [&](const auto& entry) {
    const Tracked& tracked = entry.second;
    if (found.contains(entry.first)) return false;
    if (!tracked.open) return true;
    // If its check was skipped, or the API server is away, not finding something doesn't mean that it is gone.
    const bool checked = snapshot.current() && !results.skippedTypes.contains(tracked.episode.finding.type);
    if (!checked || snapshot.time - tracked.lastFound < kLinger) return false;
    if (standsWithoutPods(snapshot, tracked.episode.finding)) return false;
    history::Episode closed = tracked.episode;
    closed.closed = snapshot.time;
    if (tracked.stored) {
      closedStored_.push_back(std::move(closed));
    } else {
      closedUnstored_.push_back(std::move(closed));
    }
    return true;
  });
  while (closedUnstored_.size() > maxUnsaved_) closedUnstored_.pop_front();
}

void FindingTracker::noteAcceptance(const Snapshot& snapshot) {
  for (auto& entry : tracked_) {
    Tracked& tracked = entry.second;
    history::Episode& episode = tracked.episode;
    if (!tracked.open) continue;
    if (episode.workload.empty()) episode.workload = workloadOf(snapshot, episode.finding.subject);
    std::optional<Accepted> accepted = acceptanceOf(snapshot, episode.finding, episode.workload);
    // A finding outlasts its object by a moment, and must not come back as a new one when that is deleted.
    const bool lingers = tracked.lastFound < snapshot.time && snapshot.time < tracked.lastFound + 2 * kLinger;
    if (accepted == episode.accepted || (lingers && !accepted)) continue;
    episode.accepted = std::move(accepted);
    tracked.unsaved = true;
  }
}

FindingTracker::CheckedInput FindingTracker::inputOf(const Snapshot& snapshot) {
  CheckedInput input{snapshot.kinds, snapshot.nodeIndex, snapshot.podIndex, snapshot.metrics, snapshot.current()};
  for (const auto& entry : snapshot.observations)
    input.observations.emplace_back(entry.second.get(), entry.second->taken());
  db_.read([&](history::Database& reader) { input.lastKill = history::lastKillSequence(reader); });
  return input;
}

bool FindingTracker::lastResultsHoldFor(const CheckedInput& input, Time time) const {
  if (!lastRun_) return false;
  const Duration age = time - lastRun_->time;
  // Another thread may have come first with a newer snapshot, unless it is the clock that was set back.
  if (age < 0s) return lastRun_->time <= now();
  if (followsOverTime_ && lastRun_->cost >= kSlowChecks && age < 10 * lastRun_->cost) return true;
  return age < kResultsHoldFor && input == lastRun_->input;
}

void FindingTracker::update(const Snapshot& snapshot) {
  CheckedInput input = inputOf(snapshot);
  const std::lock_guard lock(mutex_);
  if (lastResultsHoldFor(input, snapshot.time)) return;
  // What a clock that was ahead has opened or last seen must be found again.
  std::erase_if(tracked_, [&](const auto& entry) { return entry.second.episode.opened > snapshot.time + 1min; });
  for (auto& entry : tracked_) entry.second.lastFound = std::min(entry.second.lastFound, snapshot.time);
  const Duration cpuBefore = cpuTimeOfThread();
  CheckResults results = find(snapshot);
  notices_ = results.notices();
  skippedTypes_ = results.skippedTypes;
  std::set<std::string> found;
  for (Finding& finding : results.findings) {
    const std::string& key = *found.insert(keyOf(finding.type, finding.subject)).first;
    noteFound(std::move(finding), key, snapshot.time);
  }
  closeMissing(found, results, snapshot);
  noteAcceptance(snapshot);
  lastRun_ = {std::move(input), snapshot.time, cpuTimeOfThread() - cpuBefore};
  if (!firstChecked_) firstChecked_ = snapshot.time;
  if (followsOverTime_) save();
}

void FindingTracker::save() {
  std::vector<Tracked*> changed;
  for (auto& entry : tracked_) {
    if (entry.second.unsaved) changed.push_back(&entry.second);
  }
  // Each request for findings comes through here, and most have no need of the writer's lock.
  if (changed.empty() && closedStored_.empty() && closedUnstored_.empty()) return;
  try {
    db_.transact([&] {
      for (const history::Episode& episode : closedStored_) history::saveEpisode(db_, episode);
      for (const history::Episode& episode : closedUnstored_) history::saveEpisode(db_, episode);
      for (const Tracked* tracked : changed) history::saveEpisode(db_, tracked->episode);
    });
    closedStored_.clear();
    closedUnstored_.clear();
    for (Tracked* tracked : changed) {
      tracked->unsaved = false;
      tracked->stored = true;
    }
  } catch (const Error& error) {
    log::warning("saving findings: {}", error.what());
  }
}

std::vector<history::Episode> FindingTracker::open(const std::function<bool(const history::Episode&)>& isWanted) {
  const std::lock_guard lock(mutex_);
  std::vector<history::Episode> episodes;
  for (const auto& entry : tracked_) {
    if (entry.second.open && (!isWanted || isWanted(entry.second.episode))) episodes.push_back(entry.second.episode);
  }
  return episodes;
}

std::optional<Time> FindingTracker::firstChecked() {
  const std::lock_guard lock(mutex_);
  return firstChecked_;
}

Notices FindingTracker::notices(std::string_view type) {
  const std::lock_guard lock(mutex_);
  return type.empty() || skippedTypes_.contains(type) ? notices_ : Notices();
}

}  // namespace allot
