#pragma once

#include <chrono>
#include <vector>

#include "agent/cgroup/mounts.h"
#include "shared/model/report.h"

namespace allot::cgroup {

/// Counters that are read once for each report. Times are in microseconds.
struct Stalls {
  using Counter = std::optional<int64_t>;
  struct Waited {
    Counter some, full;
  };

  Counter periods, throttledPeriods, throttledTime;
  Waited cpu, memory, io;
  Counter threadsWaited;
  Counter bytesRead, bytesWritten;
  Counter limitHits, refaults;
  Counter swap;  ///< No counter, but its bytes now.
};

/// All but `threadsWaited`, and what memory.stat holds.
Stalls readStalls(const Mounts& mounts, const std::string& path, bool hasQuota);

/// Fills in the report's throttling, pressure and activity.
void describeStalls(const Stalls& before, const Stalls& after, std::chrono::nanoseconds span, CgroupReport& report);

/// Adds up how long a cgroup's threads have waited for a core, which the scheduler counts for each of them. It takes a
/// file for each thread, so it is only for cgroup v1, and only while the node is contended.
class ThreadDelays {
 public:
  /// Empty where the threads can't be seen, as from another PID namespace. A thread counts from its second reading.
  Stalls::Counter read(const std::string& tasksFile);
  /// For a time in which nothing on the node has waited.
  Stalls::Counter skip();

 private:
  std::vector<std::pair<int64_t, int64_t>> last_;  ///< Each thread's id and nanoseconds, in order.
  int64_t total_ = 0;
};

}  // namespace allot::cgroup
