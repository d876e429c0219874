#pragma once

#include "core/model/snapshot.h"
#include "core/sizing/histogram.h"

namespace allot {

/// What one container of a workload used on one day, over all its pods and restarts.
struct DailyUsage {
  Duration observed{};
  Histogram cpu{Histogram::kCpuBits}, memory{Histogram::kMemoryBits};
  Amount cpuPeak, memoryPeak;
  /// The highest CPU limit that held it back, and the highest memory limit at which it was killed.
  std::optional<Amount> throttledAt, killedAt;
  int64_t kills = 0;

  void add(const DailyUsage& other);
};

/// A day counts as throttled from this share of its quota periods on.
constexpr double kThrottledShare = 0.05;

struct UsageHistory {
  std::map<Time, DailyUsage> days;
  Time first = Time::max(), last = Time::min();
};

struct Sizing {
  std::optional<Amount> request, limit;  ///< As they are.
  std::optional<Amount> recommendedRequest, recommendedLimit;
  std::optional<Amount> p95, peak;
  bool lowerBound = false;      ///< A limit cut its use short, so it may need more than this.
  std::optional<Amount> freed;  ///< Over all its pods. Negative where it needs more.
};

/// How the last day went against what the days before it would have recommended.
struct BackTest {
  Duration heldOut{};
  double cpuAboveRequest = 0, memoryAboveRequest = 0;  ///< Shares of the samples.
  bool memoryAboveLimit = false;
};

struct Recommendation {
  std::string container;
  Role role = Role::App;
  int64_t pods = 0;
  bool ready = false;
  Duration observed{};
  Sizing cpu, memory;
  std::optional<BackTest> backTest;
  std::vector<std::string> notes;
};

/// `pods` are the workload's that have not finished, and there is one at least. History must span `least`.
std::vector<Recommendation> recommend(const Snapshot& snapshot, const std::vector<const Pod*>& pods,
                                      const ByName<UsageHistory>& byContainer, Duration least);

}  // namespace allot
