#include "agent/oom/join.h"

#include <algorithm>
#include <chrono>
#include <functional>
#include <set>
#include <utility>

#include "shared/base/error.h"

namespace allot::oom {
namespace {

using Counts = std::deque<CountedKill>;

/// A count and a line that are further apart than this are taken for two kills.
constexpr Duration kMaxLateness = 10s;

bool isCounted(const Evidence& evidence, std::string_view path) {
  return std::ranges::any_of(evidence.counted,
                             [&](const CountedKill& count) { return count.cgroup == path && count.processes > 0; });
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

/// The path in our tree. It is empty if the cgroup is outside the tree.
std::string localPath(const Evidence& evidence, const std::string& hostPath) {
  if (!evidence.hostPrefix || hostPath.empty() || !cgroup::isWithin(hostPath, *evidence.hostPrefix)) return "";
  return hostPath == *evidence.hostPrefix ? "/" : hostPath.substr(evidence.hostPrefix->size());
}

/// The search for the counts of one logged kill.
struct Claim {
  std::string cgroup;  ///< The victim's, in our tree. If it is empty, any count will do.
  std::string group;   ///< The cgroup that was killed as a whole, if it is in our tree.
  bool isGroupKill = false;
  int64_t processes = 0;  ///< How many victims have no count yet.
};

Claim claimOf(const LoggedKill& logged, const Evidence& evidence) {
  return {.cgroup = localPath(evidence, logged.cgroup),
          .group = localPath(evidence, logged.group),
          .isGroupKill = !logged.group.empty(),
          .processes = 1 + std::ssize(logged.members)};
}

/// Takes the claim's processes off the oldest counts whose cgroup `matches`. Returns the first such count as it was.
std::optional<CountedKill> takeMatching(Counts& counts, Claim& claim,
                                        const std::function<bool(const std::string&)>& matches) {
  std::optional<CountedKill> first;
  for (CountedKill& count : counts) {
    if (claim.processes == 0) break;
    if (count.processes == 0 || !matches(count.cgroup)) continue;
    if (!first) first = count;
    const int64_t taken = std::min(claim.processes, count.processes);
    count.processes -= taken;
    claim.processes -= taken;
    if (claim.isGroupKill && count.groups > 0) --count.groups;
  }
  return first;
}

/// As `takeMatching`, from the cgroups whose counters may show the claim's victims.
std::optional<CountedKill> takeCounts(Counts& counts, Claim& claim, const cgroup::Tree& tree) {
  auto first = takeMatching(counts, claim, [&](const std::string& path) {
    return claim.cgroup.empty() || path == claim.cgroup ||
           (!claim.group.empty() && cgroup::isWithin(path, claim.group));
  });
  if (claim.cgroup.empty() || !tree.mounts().memory.v2) return first;

  // On v2 the count of a cgroup that has gone stays with its ancestors.
  for (std::string ancestor = claim.cgroup; claim.processes > 0 && ancestor != "/";) {
    ancestor = parentOf(ancestor);
    auto found = takeMatching(counts, claim, [&](const std::string& path) { return path == ancestor; });
    if (!first) first = std::move(found);
  }
  return first;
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
  const int64_t processesEach = count.processes / records;
  for (int64_t following = records - 1; following >= 0; --following) {
    // The ID holds the counter's value after this very kill, so it is the same however many kills one read showed.
    // Its last part is always 0, which is what release 0.1.0 gave to a kill that it read alone.
    Kill kill{.id = fmt::format("c{}-{}-0", count.inode, count.counterValue - following * processesEach),
              .time = count.time,
              .cgroup = count.cgroup,
              .processes = processesEach,
              .scope = KillScope::Node,
              .inferred = true,
              .sources = {"cgroup"}};
    if (!count.limitCgroup.empty()) setLimit(kill, count.limitCgroup, count.limit);
    kills.push_back(std::move(kill));
  }
}

/// The steps of one call of `join`.
class Join {
 public:
  Join(Evidence& evidence, const cgroup::Tree& tree, Time cutoff) : evidence_(evidence), tree_(tree), cutoff_(cutoff) {}

  std::vector<Kill> run() && {
    // Lines that name their cgroup go first, so that those that don't can't take their counts.
    std::vector<LoggedKill> unplaced;
    while (!evidence_.logged.empty() && evidence_.logged.front().lastLineTime <= cutoff_) {
      LoggedKill logged = std::move(evidence_.logged.front());
      evidence_.logged.pop_front();
      learnPrefix(evidence_, tree_, logged.cgroup);
      if (!localPath(evidence_, logged.cgroup).empty()) {
        addPlaced(logged);
      } else if (logged.cgroup.empty() || !evidence_.hostPrefix) {
        unplaced.push_back(std::move(logged));
      }
    }
    addUnplaced(unplaced);
    addUnclaimedCounts();
    forgetOldReports();
    return std::move(kills_);
  }

 private:
  void addPlaced(const LoggedKill& logged) {
    Claim claim = claimOf(logged, evidence_);
    const auto count = takeCounts(evidence_.counted, claim, tree_);
    if (wasReportedFromCount(claim)) return;
    if (!count && revokeGuess(claim.cgroup)) {
      // An earlier line was given this one's count, so that line's own count is left over in some other cgroup.
      Claim leftOver{.processes = claim.processes};
      Counts spare = spareCounts();
      takeSpareCount(spare, leftOver);
      if (wasReportedFromCount(leftOver)) return;
      claim.processes = leftOver.processes;
    }
    report(logged, claim.cgroup, count, claim.processes);
  }

  /// A kill that was logged without its cgroup takes the oldest count that no waiting line needs.
  void addUnplaced(const std::vector<LoggedKill>& unplaced) {
    if (unplaced.empty()) return;
    Counts spare = spareCounts();
    for (const LoggedKill& logged : unplaced) {
      Claim claim = claimOf(logged, evidence_);
      const std::optional<std::string> repeatedIn = cgroupOfRepeatedVictim(logged);
      if (repeatedIn) claim.cgroup = *repeatedIn;
      // Its path is not in our tree. If the kill is ours at all, the root has counted it.
      if (!logged.cgroup.empty()) claim.cgroup = "/";

      const auto count = takeSpareCount(spare, claim);
      if (repeatedIn || wasReportedFromCount(claim)) continue;
      if (count) {
        report(logged, count->cgroup, count, claim.processes);
      } else if (tree_.mounts().hostRoot) {
        report(logged, "", count, 0);
      }
    }
  }

  /// Takes the claim's count off both `spare` and the evidence. The claim then has that count's cgroup.
  std::optional<CountedKill> takeSpareCount(Counts& spare, Claim& claim) {
    Claim probe = claim;
    const auto found = takeCounts(spare, probe, tree_);
    if (!found) return std::nullopt;
    if (claim.cgroup.empty()) evidence_.guesses.push_back({cutoff_, found->cgroup});
    claim.cgroup = found->cgroup;
    return takeCounts(evidence_.counted, claim, tree_);
  }

  /// Returns whether a count of `cgroup` was given away by a guess, and forgets that guess.
  bool revokeGuess(const std::string& cgroup) {
    const auto guess = std::ranges::find(evidence_.guesses, cgroup, &Guess::cgroup);
    if (guess == evidence_.guesses.end()) return false;
    evidence_.guesses.erase(guess);
    return true;
  }

  /// The counts that will be left when the waiting lines that name their cgroup have taken theirs.
  Counts spareCounts() const {
    // The waiting lines are the newest, so they take the newest counts.
    Counts spare(evidence_.counted.rbegin(), evidence_.counted.rend());
    for (const LoggedKill& waiting : evidence_.logged) {
      Claim claim = claimOf(waiting, evidence_);
      if (!claim.cgroup.empty()) takeCounts(spare, claim, tree_);
    }
    std::ranges::reverse(spare);
    return spare;
  }

  /// When it kills a group, the kernel logs and counts the first victim again, without a summary. If that line comes
  /// too late to be taken for a part of the group, this gives the cgroup of the kill that it repeats.
  std::optional<std::string> cgroupOfRepeatedVictim(const LoggedKill& logged) const {
    if (!logged.cgroup.empty()) return std::nullopt;
    for (const ReportedLine& earlier : evidence_.reportedLines) {
      if (earlier.pid == logged.pid && earlier.process == logged.process) return earlier.cgroup;
    }
    return std::nullopt;
  }

  bool wasReportedFromCount(Claim& claim) {
    const auto count = takeCounts(evidence_.reportedCounts, claim, tree_);
    if (count && claim.cgroup.empty()) evidence_.guesses.push_back({cutoff_, count->cgroup});
    return count.has_value();
  }

  void report(const LoggedKill& logged, const std::string& path, const std::optional<CountedKill>& count,
              int64_t uncounted) {
    kills_.push_back(fromLog(logged, path, count, evidence_));
    evidence_.reportedLines.push_back(
        {.reported = cutoff_, .pid = logged.pid, .process = logged.process, .cgroup = path, .uncounted = uncounted});
  }

  void addUnclaimedCounts() {
    // A line that still waits may belong to a count that is already due: the agent may have stalled between the two.
    Time dueBy = cutoff_;
    if (!evidence_.logged.empty()) dueBy = std::min(dueBy, evidence_.logged.front().time - kMaxLateness);
    Counts due;
    for (CountedKill& count : std::exchange(evidence_.counted, {})) {
      if (count.processes == 0) continue;
      Counts& destination = count.lastRiseTime <= dueBy ? due : evidence_.counted;
      destination.push_back(std::move(count));
    }
    if (due.empty()) return;

    for (ReportedLine& line : evidence_.reportedLines) {
      Claim claim{.cgroup = line.cgroup, .processes = line.uncounted};
      takeCounts(due, claim, tree_);
      line.uncounted = claim.processes;
    }
    for (CountedKill& count : due) {
      if (count.processes == 0) continue;
      addFromCount(count, kills_);
      count.time = cutoff_;
      evidence_.reportedCounts.push_back(std::move(count));
    }
  }

  void forgetOldReports() {
    // A report from the future means that the clock was set back.
    const auto isOld = [&](Time reported) { return std::chrono::abs(cutoff_ - reported) > kMaxLateness; };
    std::erase_if(evidence_.reportedLines, [&](const ReportedLine& line) { return isOld(line.reported); });
    std::erase_if(evidence_.reportedCounts, [&](const CountedKill& count) { return isOld(count.time); });
    std::erase_if(evidence_.guesses, [&](const Guess& guess) { return isOld(guess.made); });
  }

  Evidence& evidence_;
  const cgroup::Tree& tree_;
  const Time cutoff_;
  std::vector<Kill> kills_;
};

}  // namespace

std::vector<Kill> join(Evidence& evidence, const cgroup::Tree& tree, Time cutoff) {
  if (tree.mounts().hostRoot) evidence.hostPrefix = "";
  return Join(evidence, tree, cutoff).run();
}

}  // namespace allot::oom
