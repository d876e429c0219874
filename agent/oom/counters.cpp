#include "agent/oom/counters.h"

#include <algorithm>

#include "shared/base/error.h"

namespace allot::oom {
namespace {

using cgroup::OomCounters;

constexpr Duration kLimitHitLifetime = 3s;
constexpr double kReachedLimit = 0.95;

void subtract(OomCounters& from, const OomCounters& part) {
  from.kills -= part.kills;
  from.groupKills -= part.groupKills;
  from.limitHits -= part.limitHits;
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

void Counters::read(const cgroup::Tree& tree, Time time, std::deque<CountedKill>& kills) {
  const ByName<OomCounters> rises = readRises(tree);
  // On v2 a counter includes its descendants, so a cgroup's own rise is what its children don't explain.
  ByName<OomCounters> own = rises;
  for (const auto& [path, early] : std::exchange(countedEarly_, {})) {
    if (own.contains(path)) subtract(own[path], early);
  }
  for (const auto& [path, rise] : rises) {
    if (tree.mounts().memory.v2 && path != "/") subtract(own[parentOf(path)], rise);
  }

  std::erase_if(limitHits_, [&](const auto& hit) { return time - hit.second > kLimitHitLifetime; });
  for (const auto& [path, rise] : own) {
    if (rise.limitHits > 0) limitHits_[path] = time;
    if (rise.kills < 0)
      countedEarly_[path] = {.kills = -rise.kills, .groupKills = std::max<int64_t>(-rise.groupKills, 0)};
    if (rise.kills <= 0) continue;
    const CounterMark& mark = marks_[path];
    CountedKill kill{.id = fmt::format("c{}-{}", mark.inode, mark.seen.kills),
                     .time = time,
                     .cgroup = path,
                     .processes = rise.kills};
    if (rise.groupKills > 0) {
      kill.groups = rise.groupKills;
    } else if (tree.nearest(path).reader.killsAsGroup()) {
      kill.groups = 1;  // Kernels before 5.17 don't count group kills.
    }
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
