#include "agent/oom/oomd_join.h"

#include <algorithm>
#include <chrono>

namespace allot::oom {
namespace {

constexpr Duration kWaitForOtherSource = 1s;
/// A newer systemd logs its choice first, and kills once its hooks have run. And a thrashing host's journal is late.
constexpr Duration kMaxBetweenSources = 1min;

/// The journal knows the time and the cause, and the counters know the number of processes.
Kill withCount(Kill logged, const Kill& counted) {
  logged.processes = counted.processes;
  logged.sources.insert(logged.sources.end(), counted.sources.begin(), counted.sources.end());
  return logged;
}

}  // namespace

OomdJoin::Entry* OomdJoin::otherHalfOf(const Kill& kill, bool Entry::*source) {
  const auto found = std::find_if(entries_.rbegin(), entries_.rend(), [&](const Entry& entry) {
    return !(entry.*source) && entry.kill.cgroup == kill.cgroup &&
           std::chrono::abs(entry.kill.time - kill.time) <= kMaxBetweenSources;
  });
  return found == entries_.rend() ? nullptr : &*found;
}

void OomdJoin::addLogged(Kill kill, Time present) {
  if (Entry* entry = otherHalfOf(kill, &Entry::logged)) {
    entry->kill = withCount(std::move(kill), entry->kill);
    entry->logged = true;
  } else {
    entries_.push_back({.kill = std::move(kill), .added = present, .logged = true});
  }
}

void OomdJoin::addCounted(Kill kill, Time present) {
  if (Entry* entry = otherHalfOf(kill, &Entry::counted)) {
    entry->kill = withCount(std::move(entry->kill), kill);
    entry->counted = true;
  } else {
    entries_.push_back({.kill = std::move(kill), .added = present, .counted = true});
  }
}

std::vector<Kill> OomdJoin::take(Time present, bool final) {
  // An entry from the future means that the clock was set back.
  const auto ageOf = [&](const Entry& entry) { return std::chrono::abs(present - entry.added); };
  std::vector<Kill> kills;
  for (Entry& entry : entries_) {
    const bool isDue = final || (entry.logged && entry.counted) || ageOf(entry) >= kWaitForOtherSource;
    if (entry.reported || !isDue) continue;
    entry.reported = true;
    kills.push_back(entry.kill);
  }
  std::erase_if(entries_, [&](const Entry& entry) { return ageOf(entry) > 2 * kMaxBetweenSources; });
  return kills;
}

bool OomdJoin::empty() const { return std::ranges::all_of(entries_, &Entry::reported); }

}  // namespace allot::oom
