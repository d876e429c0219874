#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/snapshot.h"
#include "core/sizing/histogram.h"

namespace allot {

/// What one container of a workload used on one day, over all its pods and restarts.
struct DailyUsage {
  Duration observed{};  ///< For how long it was measured, summed over the pods.
  Histogram cpu{Histogram::kCpuBits};
  Histogram memory{Histogram::kMemoryBits};
  Amount cpuPeak;
  Amount memoryPeak;
  std::optional<Amount> throttledAt;  ///< The highest CPU limit that held it back.
  std::optional<Amount> killedAt;     ///< The highest memory limit at which it was OOM-killed.
  int64_t kills = 0;

  void add(const DailyUsage& other);
};

/// A day counts as throttled when at least this share of its quota periods was.
constexpr double kThrottledShare = 0.05;

/// What is known of one container's use.
struct UsageHistory {
  std::map<Time, DailyUsage> days;
  Time first = Time::max();  ///< When it was first measured.
  Time last = Time::min();
};

/// One resource of one container.
struct Sizing {
  std::optional<Amount> request;  ///< As it is now, as is `limit`.
  std::optional<Amount> limit;
  std::optional<Amount> recommendedRequest;
  std::optional<Amount> recommendedLimit;
  std::optional<Amount> p95;
  std::optional<Amount> peak;
  bool lowerBound = false;  ///< A limit cut its use short, so it may need more than is recommended.
  /// How much less would be requested, over all pods that have a node. It is negative where they need more.
  std::optional<Amount> freed;
};

/// How the last day compares with what the days before it would have recommended.
struct BackTest {
  Duration heldOut{};          ///< For how long it was measured on the last day.
  double cpuAboveRequest = 0;  ///< A share of that day's samples, as is `memoryAboveRequest`.
  double memoryAboveRequest = 0;
  bool memoryAboveLimit = false;
};

struct Recommendation {
  std::string container;
  Role role = Role::App;
  int64_t pods = 0;
  bool ready = false;  ///< Whether there is enough history. Without it, nothing is recommended.
  Duration observed{};
  Sizing cpu;
  Sizing memory;
  std::optional<BackTest> backTest;
  std::vector<std::string> notes;
};

/// A recommendation for each container and sidecar of a workload, as its newest pod has them. `pods` are the workload's
/// unfinished pods, and there must be at least one. A container's history must span `minHistory`.
std::vector<Recommendation> recommend(const Snapshot& snapshot, const std::vector<const Pod*>& pods,
                                      const ByName<UsageHistory>& byContainer, Duration minHistory);

}  // namespace allot
