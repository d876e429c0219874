#include "agent/oom/counters.h"

#include <algorithm>
#include <utility>

#include "shared/base/error.h"

namespace allot::oom {
namespace {

using cgroup::OomCounters;

constexpr Duration kLimitHitLifetime = 3s;
constexpr double kReachedLimit = 0.95;
/// While the kernel kills a group, its counter rises at least this often.
constexpr Duration kMaxGapInGroup = 200ms;

void subtract(OomCounters& from, const OomCounters& part) {
  from.kills -= part.kills;
  from.groupKills -= part.groupKills;
  from.limitHits -= part.limitHits;
}

/// Takes `kills` off the rises of the cgroups below `parent`.
void removeFromDescendants(ByName<OomCounters>& rises, const std::string& parent, int64_t kills) {
  for (auto& [path, rise] : rises) {
    if (rise.kills <= 0 || !cgroup::isWithin(path, parent)) continue;
    const int64_t taken = std::min(kills, rise.kills);
    rise.kills -= taken;
    kills -= taken;
  }
}

/// The kernel kills a group one process at a time, so a read may show only a part of it. If `part` goes on with a group
/// kill in `kills`, this adds it there and returns true.
bool extendGroupKill(std::deque<CountedKill>& kills, const CountedKill& part) {
  if (part.groups == 0) return false;
  const auto earlier =
      std::find_if(kills.rbegin(), kills.rend(), [&](const CountedKill& kill) { return kill.inode == part.inode; });
  if (earlier == kills.rend() || earlier->groups == 0 || part.time - earlier->lastRiseTime > kMaxGapInGroup) {
    return false;
  }
  if (!part.groupAssumed) {
    if (!earlier->groupAssumed) return false;  // The kernel has counted both, so they are two.
    earlier->groups = part.groups;
    earlier->groupAssumed = false;
  }
  earlier->processes += part.processes;
  earlier->counterValue = part.counterValue;
  earlier->lastRiseTime = part.time;
  return true;
}

}  // namespace

ByName<OomCounters> Counters::readRises(const cgroup::Tree& tree) {
  ByName<OomCounters> rises;
  std::erase_if(marks_, [&](const auto& mark) { return !tree.live().contains(mark.first); });
  for (const auto& [path, cgroup] : tree.live()) {
    const auto counters = cgroup.reader.oomCounters();
    if (!counters || (*counters == OomCounters{} && !marks_.contains(path))) continue;
    const CounterMark mark{.inode = cgroup.inodes.front(), .seen = *counters};
    const CounterMark before = std::exchange(marks_[path], mark);
    OomCounters rise = mark.seen;
    if (before.inode == mark.inode && before.seen.kills <= mark.seen.kills) subtract(rise, before.seen);
    if (rise != OomCounters{}) rises[path] = rise;
  }
  return rises;
}

/// The children of `parent` rose by `kills` more than it did. Either the kills came after the parent was read, and a
/// second look shows them. Or an earlier read showed them in the parent, before the child was in the tree.
bool Counters::hasShownAlready(const cgroup::Tree& tree, const std::string& parent, int64_t kills) const {
  const CounterMark* mark = lookup(marks_, parent);
  if (mark == nullptr || mark->seen.kills < kills) return false;
  const auto current = tree.nearest(parent).reader.oomCounters();
  return current && current->kills == mark->seen.kills;
}

ByName<OomCounters> Counters::ownRises(const cgroup::Tree& tree) {
  const ByName<OomCounters> rises = readRises(tree);
  ByName<OomCounters> own = rises;
  if (!tree.mounts().memory.v2) return own;
  for (const auto& [path, early] : std::exchange(countedEarly_, {})) {
    if (own.contains(path)) subtract(own[path], early);
  }
  for (const auto& [path, rise] : rises) {
    if (path != "/") subtract(own[parentOf(path)], rise);
  }
  for (const auto& [path, rise] : own) {
    const int64_t surplus = -rise.kills;
    if (surplus <= 0) continue;
    if (hasShownAlready(tree, path, surplus)) {
      removeFromDescendants(own, path, surplus);
    } else {
      countedEarly_[path] = {.kills = surplus, .groupKills = std::max<int64_t>(-rise.groupKills, 0)};
    }
  }
  return own;
}

void Counters::read(const cgroup::Tree& tree, Time time, std::deque<CountedKill>& kills) {
  std::erase_if(limitHits_, [&](const auto& hit) { return time - hit.second > kLimitHitLifetime; });
  for (const auto& [path, rise] : ownRises(tree)) {
    if (rise.limitHits > 0) limitHits_[path] = time;
    if (rise.kills <= 0) continue;
    const CounterMark& mark = marks_[path];
    CountedKill kill{.time = time,
                     .lastRiseTime = time,
                     .cgroup = path,
                     .inode = mark.inode,
                     .counterValue = mark.seen.kills,
                     .processes = rise.kills};
    if (rise.groupKills > 0) {
      kill.groups = rise.groupKills;
    } else if (tree.nearest(path).reader.killsAsGroup()) {
      kill.groups = 1;  // Kernels before 5.17 don't count group kills.
      kill.groupAssumed = true;
    }
    if (extendGroupKill(kills, kill)) continue;
    guessLimit(tree, kill);
    kills.push_back(std::move(kill));
  }
}

void Counters::guessLimit(const cgroup::Tree& tree, CountedKill& kill) const {
  for (std::string path = kill.cgroup;; path = parentOf(path)) {
    const cgroup::Reader& reader = tree.nearest(path).reader;
    const auto limit = reader.enforced().memoryLimit;
    const bool hit = tree.mounts().memory.v2 ? limitHits_.contains(path)
                                             : limit && reader.peakMemory().value_or(*limit) / *limit >= kReachedLimit;
    if (hit) {
      kill.limitCgroup = path;
      kill.limit = limit;
    }
    if (hit || path == "/") return;
  }
}

}  // namespace allot::oom
