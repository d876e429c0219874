#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "agent/cgroup/kernel_file.h"
#include "agent/cgroup/mounts.h"
#include "agent/cgroup/stalls.h"
#include "shared/model/report.h"

namespace allot::cgroup {

/// What is read each second. Whatever the kernel doesn't offer is empty.
struct Sample {
  std::optional<std::chrono::nanoseconds> cpuTime;
  std::optional<Bytes> workingSet;
};

/// On v2 these include descendants, even those that are gone. v1 has only `kills`, for the cgroup itself.
struct OomCounters {
  int64_t kills = 0;
  int64_t groupKills = 0;
  int64_t limitHits = 0;
  bool operator==(const OomCounters&) const = default;
};

/// One cgroup's files, on v1 and v2 alike. A cgroup that has vanished reads as empty.
class Reader {
 public:
  /// `mounts` must outlive it.
  Reader(const Mounts& mounts, std::string path) : mounts_(&mounts), path_(std::move(path)) {}

  /// Opens the files that `sample` reads. Call it again to find those that have appeared since.
  void open();
  Sample sample();

  Enforced enforced() const;
  /// `isNodeContended` lets it spend time on the threads of a cgroup that has no pressure.
  Stalls stalls(bool hasQuota, bool isNodeContended);
  /// Empty where no cpuset applies.
  CoreSet cores() const;
  /// It may or may not count those of descendants. Where nothing tells, it is true.
  bool hasProcesses() const;
  std::optional<OomCounters> oomCounters() const;
  bool killsAsGroup() const;
  /// v1's high-water mark.
  std::optional<Bytes> peakMemory() const;

 private:
  std::optional<Bytes> workingSet(bool ran);
  void readCounters(std::string_view stat);
  std::string_view read(const Mount& mount, std::string_view name) const;

  const Mounts* mounts_;
  std::string path_;
  KernelFile cpuTime_;
  KernelFile memoryUsage_;
  KernelFile memoryStat_;
  std::optional<std::chrono::nanoseconds> lastCpuTime_;
  std::optional<int64_t> lastUsage_;
  int64_t inactiveFile_ = 0;
  int reusesLeft_ = 0;
  std::optional<int64_t> refaults_, swapOfV1_;  ///< From the last reading of memory.stat.
  ThreadDelays threads_;
};

}  // namespace allot::cgroup
