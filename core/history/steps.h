#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/accounting/summary.h"
#include "core/history/slice.h"

namespace allot::history {

struct Percentiles {
  Amount p50, p95, p99;
};

struct Point {
  Time time;  ///< Where its step begins.
  ResourceSummary resources;
  ByName<Percentiles> percentiles;  ///< Of the samples. A sum over several pods or nodes has none.
  /// Shares of time are means over the cgroups, and the others are sums. A sum over a namespace or a cluster has none.
  Pressure pressure;
  Activity activity;
  SmallOptional<double> cpuThrottled;
};

/// Adds up use and allocations for each step of a range.
class StepTotals {
 public:
  StepTotals(Time from, Time until, Duration step, bool withStalls = false);

  /// `sum` is the sum of one step, and its means count with the weight `share`.
  void addUse(const Slice& sum, double share, bool withPercentiles);
  /// `sum` is a container's. A step's throttling is at least that of its most throttled container.
  void addThrottling(const Slice& sum);
  /// Adds the kernel's limits and a host's capacity, where Kubernetes has no figures, to the step of `sum`.
  void addKernelSettings(const Slice& sum);
  /// Adds `summary` to the steps at whose end it held. The last step ends at `end`.
  void addAllocation(const ResourceSummary& summary, Time since, Time until, Time end);
  /// The steps that have use. With `everyStep`, all steps about which something is known.
  std::vector<Point> take(bool everyStep);

 private:
  /// A sum that is unknown until it has a part. Parts can be taken away again.
  struct Sum {
    __int128 total = 0;
    int64_t parts = 0;

    void add(std::optional<Amount> amount, int sign);
    void add(const Sum& other);
    std::optional<Amount> amount() const;
  };
  /// How the allocation of one resource changes at the beginning of a step.
  struct Change {
    Sum allocatable, requested, limits, unbounded;

    void add(const Figures& figures, int sign);
    void add(const Change& other);
  };
  struct ResourceUse {
    std::optional<double> mean;
    std::optional<Amount> peak;
  };
  struct StepUse {
    std::array<ResourceUse, 2> resources;  ///< CPU and memory.
    ByName<Percentiles> percentiles;
    /// The columns of stalls, each with its weights. It is empty until one is known.
    std::vector<std::pair<double, double>> stalls;
    SmallOptional<double> mostThrottled;
  };

  static void addStalls(StepUse& step, const Slice& sum, double share);
  size_t indexOf(Time time) const;
  void addToSteps(const ResourceSummary& summary, size_t first, size_t end);
  /// Call it for each step in order: it carries the step's sums over to the next.
  ResourceSummary allocationAt(size_t index);

  Time from_;
  Duration step_;
  bool withStalls_;
  std::vector<StepUse> uses_;
  ByName<std::vector<Change>> changes_;
};

}  // namespace allot::history
