#include "agent/oom/join.h"

#include <algorithm>

#include "shared/base/error.h"

namespace allot::oom {
namespace {

bool isWithin(std::string_view path, std::string_view ancestor) {
  return ancestor == "/" ||
         (path.starts_with(ancestor) && (path.size() == ancestor.size() || path[ancestor.size()] == '/'));
}

bool isCounted(const Evidence& evidence, std::string_view path) {
  return std::ranges::any_of(evidence.counted, [&](const auto& c) { return c.cgroup == path && c.processes > 0; });
}

/// The kernel logs paths from the host's root, but our tree may be only a part of the host's. This finds the prefix by
/// which they differ: the rest of the path must be a pod of ours, or a cgroup that has counted a kill or has just gone.
void learnPrefix(Evidence& evidence, const cgroup::Tree& tree, const std::string& hostPath) {
  for (size_t at = 0; !evidence.hostPrefix && at < hostPath.size(); at = hostPath.find('/', at + 1)) {
    const std::string rest = hostPath.substr(at);
    const cgroup::Cgroup& known = tree.nearest(rest);
    const bool justGone = known.departed && known.path == rest;
    if (known.path != "/" && (!known.identity.podUid.empty() || justGone || isCounted(evidence, known.path))) {
      evidence.hostPrefix = hostPath.substr(0, at);
    }
  }
}

/// Empty where the cgroup is outside the tree.
std::string localPath(const Evidence& evidence, const std::string& hostPath) {
  if (!evidence.hostPrefix || hostPath.empty() || !isWithin(hostPath, *evidence.hostPrefix)) return "";
  return hostPath == *evidence.hostPrefix ? "/" : hostPath.substr(evidence.hostPrefix->size());
}

/// Takes up to `processes` off the counts that `matches`. Returns the first such count as it was.
template <class Matches>
std::optional<CountedKill> takeFromCounts(Evidence& evidence, int64_t& processes, bool group, Matches&& matches) {
  std::optional<CountedKill> first;
  for (CountedKill& count : evidence.counted) {
    if (processes == 0 || count.processes == 0 || !matches(count.cgroup)) continue;
    if (!first) first = count;
    const int64_t taken = std::min(processes, count.processes);
    count.processes -= taken;
    processes -= taken;
    if (group && count.groups > 0) --count.groups;
  }
  return first;
}

std::optional<CountedKill> takeCountOf(Evidence& evidence, const cgroup::Tree& tree, const LoggedKill& logged,
                                       const std::string& path) {
  auto processes = static_cast<int64_t>(1 + logged.members.size());
  const std::string group = localPath(evidence, logged.group);
  auto found = takeFromCounts(evidence, processes, !group.empty(), [&](const std::string& counted) {
    return counted == path || (!group.empty() && isWithin(counted, group));
  });
  // On v2 the count of a cgroup that has gone stays with its ancestors.
  for (std::string above = path; tree.mounts().memory.v2 && !found && above != "/";) {
    above = parentOf(above);
    found = takeFromCounts(evidence, processes, !group.empty(),
                           [&](const std::string& counted) { return counted == above; });
  }
  return found;
}

void setLimit(Kill& kill, const std::string& limitCgroup, std::optional<Bytes> limit) {
  kill.limitCgroup = limitCgroup;
  kill.limit = limit;
  kill.scope = limitCgroup == kill.cgroup ? KillScope::Own : KillScope::Parent;
}

Kill fromLog(const LoggedKill& logged, const std::string& path, const std::optional<CountedKill>& count,
             const Evidence& evidence) {
  std::set<int64_t> pids(logged.members.begin(), logged.members.end());
  pids.insert(logged.pid);
  Kill kill{.id = fmt::format("k{}-{}", logged.stamp.count(), logged.pid),
            .time = logged.time,
            .cgroup = path,
            .process = logged.process,
            .pid = logged.pid,
            .processes = pids.size(),
            .processMemory = logged.memory,
            .sources = {"kernel-log"}};
  if (count) kill.sources.emplace_back("cgroup");
  if (logged.nodeWide) {
    kill.scope = KillScope::Node;
  } else if (!logged.limitCgroup.empty()) {
    setLimit(kill, localPath(evidence, logged.limitCgroup), logged.limit);
  } else {
    kill.inferred = true;
    if (count && !count->limitCgroup.empty()) setLimit(kill, count->limitCgroup, count->limit);
  }
  return kill;
}

void addFromCount(const CountedKill& count, std::vector<Kill>& kills) {
  const int64_t records = count.groups > 0 ? std::min(count.groups, count.processes) : count.processes;
  for (int64_t i = 0; i < records; ++i) {
    Kill kill{.id = fmt::format("{}-{}", count.id, i),
              .time = count.time,
              .cgroup = count.cgroup,
              .processes = count.processes / records,
              .scope = KillScope::Node,
              .inferred = true,
              .sources = {"cgroup"}};
    if (!count.limitCgroup.empty()) setLimit(kill, count.limitCgroup, count.limit);
    kills.push_back(std::move(kill));
  }
}

}  // namespace

std::vector<Kill> join(Evidence& evidence, const cgroup::Tree& tree, Time cutoff) {
  if (tree.mounts().hostRoot) evidence.hostPrefix = "";
  std::vector<Kill> kills;
  std::vector<LoggedKill> unplaced;
  for (; !evidence.logged.empty() && evidence.logged.front().time <= cutoff; evidence.logged.pop_front()) {
    const LoggedKill& logged = evidence.logged.front();
    learnPrefix(evidence, tree, logged.cgroup);
    if (const std::string path = localPath(evidence, logged.cgroup); !path.empty()) {
      kills.push_back(fromLog(logged, path, takeCountOf(evidence, tree, logged, path), evidence));
    } else if (logged.cgroup.empty() || !evidence.hostPrefix) {
      unplaced.push_back(logged);
    }
  }

  // A kill that was logged without its cgroup takes the oldest count that no later kill needs.
  std::set<std::string, std::less<>> claimedByLaterKills;
  for (const auto& later : evidence.logged) claimedByLaterKills.insert(localPath(evidence, later.cgroup));
  for (const LoggedKill& logged : unplaced) {
    auto processes = static_cast<int64_t>(1 + logged.members.size());
    std::optional<CountedKill> count;
    if (logged.cgroup.empty()) {
      count = takeFromCounts(evidence, processes, false,
                             [&](const std::string& path) { return !claimedByLaterKills.contains(path); });
      if (!count) count = takeFromCounts(evidence, processes, false, [](const std::string&) { return true; });
    } else {  // Its path is not in our tree. If the kill is ours at all, the root has counted it.
      count = takeFromCounts(evidence, processes, !logged.group.empty(),
                             [](const std::string& path) { return path == "/"; });
    }
    if (count || tree.mounts().hostRoot) kills.push_back(fromLog(logged, count ? count->cgroup : "", count, evidence));
  }

  // A count waits for every logged kill that was read with it.
  if (!evidence.logged.empty()) cutoff = std::min(cutoff, evidence.logged.front().time - 300ms);
  std::erase_if(evidence.counted, [&](const CountedKill& count) {
    if (count.processes > 0 && count.time <= cutoff) addFromCount(count, kills);
    return count.processes == 0 || count.time <= cutoff;
  });
  return kills;
}

}  // namespace allot::oom
