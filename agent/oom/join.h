#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "agent/oom/counters.h"
#include "agent/oom/log_parser.h"
#include "shared/model/kill.h"

namespace allot::oom {

/// A kill that was reported from the log.
struct ReportedLine {
  Time reported;
  int64_t pid = 0;
  std::string process;
  std::string cgroup;     ///< In our tree. It is empty if it is not known.
  int64_t uncounted = 0;  ///< How many of its victims no counter has shown yet.
};

/// A count that was given to a line although nothing showed that they belong together.
struct Guess {
  Time made;
  std::string cgroup;  ///< Whose count it was.
};

/// What the kernel's log and the cgroups' counters have shown.
struct Evidence {
  // These wait to be turned into kills.
  std::deque<LoggedKill> logged;
  std::deque<CountedKill> counted;

  // These were reported in the last few seconds. They are kept so that late evidence doesn't make a second record.
  std::deque<ReportedLine> reportedLines;
  std::deque<CountedKill> reportedCounts;  ///< Only those without a line. `time` is when they were reported.
  std::deque<Guess> guesses;

  /// The path of the tree's root in the kernel's log, once a kill has shown it.
  std::optional<std::string> hostPrefix;

  /// Whether nothing waits to be reported.
  bool empty() const { return logged.empty() && counted.empty(); }
};

/// Takes what is older than `cutoff` out of `evidence`, and returns one record for each kill in it.
///
/// The kernel counts a kill before it logs it. So read the log first: each logged kill then finds its count, unless
/// its cgroup has gone, and a count that stays unclaimed is a kill that the log did not show. If the other half of a
/// kill arrives after its record was made, that half is dropped.
std::vector<Kill> join(Evidence& evidence, const cgroup::Tree& tree, Time cutoff);

}  // namespace allot::oom
