#pragma once

#include "agent/oom/counters.h"
#include "agent/oom/log_parser.h"
#include "shared/model/kill.h"

namespace allot::oom {

/// What the kernel's log and the cgroups' counters have shown, and has not yet been turned into kills.
struct Evidence {
  std::deque<LoggedKill> logged;
  std::deque<CountedKill> counted;
  /// The path of the tree's root in the kernel's log, once a kill has shown it.
  std::optional<std::string> hostPrefix;

  bool empty() const { return logged.empty() && counted.empty(); }
};

/// Takes what is older than `cutoff` out of `evidence`, and returns one record for each kill in it.
///
/// The kernel counts a kill before it logs it. So read the log first: each logged kill then finds its count, unless
/// its cgroup has gone, and a count that stays unclaimed is a kill that the log did not show.
std::vector<Kill> join(Evidence& evidence, const cgroup::Tree& tree, Time cutoff);

}  // namespace allot::oom
