#include "aggregator/recording/tracker.h"

#include <algorithm>

#include "aggregator/store/records/kills.h"
#include "shared/base/error.h"
#include "shared/base/log.h"

namespace allot {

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
  Tracked& tracked = tracked_.try_emplace(key, Tracked{.firstObserved = finding.observed}).first->second;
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
    history::Episode closed{tracked.episode.finding, tracked.episode.opened, snapshot.time};
    if (tracked.stored) {
      closedStored_.push_back(std::move(closed));
    } else {
      closedUnstored_.push_back(std::move(closed));
    }
    return true;
  });
  while (closedUnstored_.size() > maxUnsaved_) closedUnstored_.pop_front();
}

std::vector<history::Episode> FindingTracker::update(const Snapshot& snapshot) {
  {
    const std::lock_guard lock(mutex_);
    // Another thread may have come first with a newer snapshot, unless it is the clock that was set back.
    const bool outdated = snapshot.time < updated_ && updated_ <= now();
    if (!outdated) {
      updated_ = snapshot.time;
      std::set<std::string> found;
      CheckResults results = find(snapshot);
      notices_ = results.notices();
      skippedTypes_ = results.skippedTypes;
      for (Finding& finding : results.findings) {
        const std::string& key = *found.insert(keyOf(finding.type, finding.subject)).first;
        noteFound(std::move(finding), key, snapshot.time);
      }
      closeMissing(found, results, snapshot);
      if (followsOverTime_) save();
    }
  }
  return open();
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

std::vector<history::Episode> FindingTracker::open() {
  const std::lock_guard lock(mutex_);
  std::vector<history::Episode> episodes;
  for (const auto& entry : tracked_) {
    if (entry.second.open) episodes.push_back(entry.second.episode);
  }
  return episodes;
}

Notices FindingTracker::notices(std::string_view type) {
  const std::lock_guard lock(mutex_);
  return type.empty() || skippedTypes_.contains(type) ? notices_ : Notices();
}

}  // namespace allot
