#pragma once

#include <map>
#include <optional>

#include "core/sizing/histogram.h"
#include "shared/base/time.h"

namespace allot {

/// What one container of a workload used on one day, over all its pods and restarts.
struct DailyUsage {
  Duration observed{};  ///< For how long it was measured, summed over the pods.
  Histogram cpu{Histogram::kCpuBits};
  Histogram memory{Histogram::kMemoryBits};
  Amount cpuPeak;
  Amount memoryPeak;
  Amount cpuStartupPeak;  ///< The figures above leave start-ups out.
  Amount memoryStartupPeak;
  std::optional<Amount> throttledAt;  ///< The highest CPU limit that held it back.
  std::optional<Amount> killedAt;     ///< The highest memory limit at which it was OOM-killed.
  int64_t kills = 0;

  void add(const DailyUsage& other);
  bool hasSamples() const { return cpu.total() > 0 && memory.total() > 0; }
};

/// A day counts as throttled when at least this share of its quota periods was.
constexpr double kThrottledShare = 0.05;

/// When the start-up of a container is over, which is at a multiple of five minutes. Empty for one that ran so briefly
/// that all it did counts, as with most Jobs.
std::optional<Time> endOfStartup(Time first, Time last);

/// What is known of one container's use.
struct UsageHistory {
  std::map<Time, DailyUsage> days;
  Time first = Time::max();  ///< When it was first measured.
  Time last = Time::min();

  DailyUsage total() const;
};

}  // namespace allot
