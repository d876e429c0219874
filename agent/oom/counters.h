#pragma once

#include <deque>

#include "agent/cgroup/tree.h"

namespace allot::oom {

/// Killed processes that a cgroup's counter showed, in it or in a descendant that is gone.
struct CountedKill {
  Time time;
  Time lastRiseTime;  ///< It is later than `time` if several reads each showed a part of a group kill.
  std::string cgroup;
  unsigned long inode = 0;
  int64_t counterValue = 0;  ///< After the last of these processes.
  int64_t processes = 0;
  int64_t groups = 0;         ///< How many kills of a whole cgroup they came from, where that is known.
  bool groupAssumed = false;  ///< The cgroup is killed as a whole, but the kernel has not counted a group kill.
  /// The cgroup whose limit was most likely hit; empty where it was the node's memory.
  std::string limitCgroup;
  std::optional<Bytes> limit;
};

struct CounterMark {
  unsigned long inode = 0;
  cgroup::OomCounters seen;
  bool operator==(const CounterMark&) const = default;
};

/// Turns the counters of a tree into kills, each at the deepest cgroup that shows it.
class Counters {
 public:
  /// `marks` are those of an earlier run. A cgroup without one counts from zero.
  explicit Counters(ByName<CounterMark> marks) : marks_(std::move(marks)) {}

  /// Appends what was counted since the last call. The rest of a group kill is added to its first part in `kills`.
  void read(const cgroup::Tree& tree, Time time, std::deque<CountedKill>& kills);
  const ByName<CounterMark>& marks() const { return marks_; }

 private:
  ByName<cgroup::OomCounters> readRises(const cgroup::Tree& tree);
  /// On v2 a counter includes its descendants, so a cgroup's own rise is what its children don't explain.
  ByName<cgroup::OomCounters> ownRises(const cgroup::Tree& tree);
  bool hasShownAlready(const cgroup::Tree& tree, const std::string& parent, int64_t kills) const;
  void guessLimit(const cgroup::Tree& tree, CountedKill& kill) const;

  ByName<CounterMark> marks_;
  /// A kill that happens between reading a parent and reading its child shows in the child first. It is noted here
  /// for the parent, and subtracted from the parent's rise at the next read.
  ByName<cgroup::OomCounters> countedEarly_;
  ByName<Time> limitHits_;
};

}  // namespace allot::oom
