#pragma once

#include <deque>
#include <set>

#include "agent/oom/kernel_log.h"
#include "shared/model/units.h"

namespace allot::oom {

/// A kill as the kernel logged it. In a burst the kernel leaves out the summary, and with it the cgroups and the limit.
struct LoggedKill {
  Uptime stamp{};
  Time time;
  Time lastLineTime;  ///< It is later than `time` if the lines of a group took a while.
  int64_t pid = 0;
  std::string process;
  Bytes memory;
  bool nodeWide = false;
  std::string cgroup;       ///< From the host's root.
  std::string limitCgroup;  ///< From the host's root.
  std::optional<Bytes> limit;
  std::string group;               ///< The cgroup whose processes were all killed with it.
  std::multiset<int64_t> members;  ///< Those processes. The first victim may be among them, and is then counted twice.
};

/// Puts the lines of each kill together.
class LogParser {
 public:
  /// Appends to `kills`, or adds to its last element.
  void add(const LogLine& line, std::deque<LoggedKill>& kills);

 private:
  void addVictim(const LogLine& line, std::deque<LoggedKill>& kills);
  void beginGroup(std::string_view group, std::deque<LoggedKill>& kills);

  LoggedKill summary_;
  std::optional<Uptime> groupUntil_;
  std::optional<LoggedKill> lastMember_;
};

}  // namespace allot::oom
