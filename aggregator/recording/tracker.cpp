#include "aggregator/recording/tracker.h"

#include <algorithm>

#include "aggregator/store/records/kills.h"
#include "shared/base/error.h"
#include "shared/base/log.h"

namespace allot {

FindingTracker::FindingTracker(history::Database& db, bool patient) : db_(db), patient_(patient) {
  db_.transact([&] {
    for (auto& episode : history::openEpisodes(db_)) {
      const std::string key = keyOf(episode.finding.type, episode.finding.subject);
      tracked_[key] = {.episode = std::move(episode), .lastFound = now(), .open = true};
    }
  });
}

std::vector<Finding> FindingTracker::find(const Snapshot& snapshot) {
  std::vector<Kill> kills;
  db_.transact([&] {
    for (auto& stored : history::newestKills(db_, {.kind = "oom-kill", .from = snapshot.time - 15min}, 0, 1000))
      kills.push_back(std::move(stored.kill));
  });
  std::set<std::string> open;
  for (const auto& [key, tracked] : tracked_) {
    if (tracked.open) open.insert(open.end(), key);
  }
  const Duration age = std::chrono::abs(snapshot.time - outlook_.made);
  const bool unsettled = std::ranges::any_of(outlook_.findings, [](const Finding& it) { return it.timeout > 0s; });
  const bool changed = unsettled || outlook_.kinds != snapshot.kinds || outlook_.nodes != snapshot.nodeIndex ||
                       outlook_.pods != snapshot.podIndex;
  if (age >= 50 * outlook_.cost && (changed || age > 10min)) {
    const auto began = std::chrono::steady_clock::now();
    outlook_ = {checkSchedules(snapshot),
                snapshot.kinds,
                snapshot.nodeIndex,
                snapshot.podIndex,
                snapshot.time,
                std::chrono::round<Duration>(std::chrono::steady_clock::now() - began)};
  }
  std::vector<Finding> findings = findAll({snapshot, kills, open});
  findings.insert(findings.end(), outlook_.findings.begin(), outlook_.findings.end());
  return findings;
}

std::vector<history::Episode> FindingTracker::update(const Snapshot& snapshot) {
  if (const std::lock_guard lock(mutex_); snapshot.time >= updated_ || updated_ > now()) {
    updated_ = snapshot.time;
    std::set<std::string> found;
    for (Finding& finding : find(snapshot)) {
      const std::string& key = *found.insert(keyOf(finding.type, finding.subject)).first;
      Tracked& tracked = tracked_.try_emplace(key, Tracked{.firstObserved = finding.observed}).first->second;
      tracked.lastFound = snapshot.time;
      if (tracked.open && tracked.episode.finding.severity != finding.severity) tracked.unsaved = true;
      if (!tracked.open && (!patient_ || finding.observed - tracked.firstObserved >= finding.timeout)) {
        tracked.open = tracked.unsaved = true;
        tracked.episode.opened = snapshot.time;
      }
      tracked.episode.finding = std::move(finding);
    }
    std::erase_if(tracked_, [&](const auto& entry) {
      const Tracked& tracked = entry.second;
      // While the API server is away, not finding something doesn't mean that it is gone.
      if (found.contains(entry.first) ||
          (tracked.open && (!snapshot.current() || snapshot.time - tracked.lastFound < kLinger)))
        return false;
      if (tracked.open) closed_.push_back({tracked.episode.finding, tracked.episode.opened, snapshot.time});
      return true;
    });
    if (patient_) save();
  }
  return open();
}

void FindingTracker::save() {
  try {
    db_.transact([&] {
      for (const auto& episode : closed_) history::saveEpisode(db_, episode);
      for (const auto& entry : tracked_) {
        if (entry.second.unsaved) history::saveEpisode(db_, entry.second.episode);
      }
    });
    closed_.clear();
    for (auto& entry : tracked_) entry.second.unsaved = false;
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

}  // namespace allot
