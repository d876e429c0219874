#pragma once

#include "aggregator/store/series/slice.h"
#include "core/accounting/summary.h"

namespace allot::history {

struct Percentiles {
  Amount p50, p95, p99;
};

struct Point {
  Time time;  ///< Where its step begins.
  ResourceSummary resources;
  ByName<Percentiles> percentiles;  ///< Of the samples. A sum over several pods or nodes has none.
};

/// Adds up use and specs in each step of a range.
class Steps {
 public:
  Steps(Time from, Time until, Duration step);

  /// `sum` is of one step, and counts for `share` of it.
  void addUse(const Slice& sum, double share, bool withPercentiles);
  /// To the step of `sum`: the kernel's limits, and a host's capacity.
  void addSettings(const Slice& sum);
  /// To the steps at whose end it held; the last step ends at `end`.
  void addPromise(const ResourceSummary& promise, Time since, Time until, Time end);
  /// The steps with use, or with `everyStep` all about which something is known.
  std::vector<Point> take(bool everyStep);

 private:
  /// How the sums of allocatable, requested, limits and unbounded change at a step, and how many parts they have.
  struct Change {
    std::array<__int128, 4> amounts{};
    std::array<int64_t, 4> parts{};
  };
  struct Use {
    std::array<std::optional<double>, 2> means;
    std::array<std::optional<Amount>, 2> peaks;
    ByName<Percentiles> percentiles;
  };
  size_t indexOf(Time time) const;
  void addToSteps(const ResourceSummary& ledger, size_t first, size_t end);

  Time from_;
  Duration step_;
  std::vector<Use> uses_;
  ByName<std::vector<Change>> changes_;
};

}  // namespace allot::history
