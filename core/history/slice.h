#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "core/sizing/histogram.h"
#include "shared/model/report.h"

namespace allot::history {

/// The order is part of the stored format: append only.
enum class Column : uint8_t {
  Covered,  ///< Milliseconds that were measured.
  Cpu,      ///< In parts of `kCpuParts` to the millicore, so that means of means don't drift.
  CpuPeak,
  Memory,
  MemoryPeak,
  Throttled,  ///< Thousandths of the quota periods.
  CpuLimit,   ///< Of a node, the sum of limits.
  MemoryLimit,
  CpuShares,
  CpuWeight,
  CpuCapacity,  ///< From this to `Hierarchy`, they are a node's.
  MemoryCapacity,
  CpuUnbounded,
  MemoryUnbounded,
  Interval,
  PageSize,
  Hierarchy,
  CpuPressure,  ///< From this to `CpuWaiting`, they are thousandths of the time.
  MemoryPressure,
  IoPressure,
  CpuFull,
  MemoryFull,
  IoFull,
  ThrottledTime,
  CpuWaiting,
  Swap,
  IoRead,  ///< From this to `Refaults`, they are for each second.
  IoWrite,
  LimitHits,
  Refaults,
  CoreMask,
};
constexpr size_t kColumns = static_cast<size_t>(Column::CoreMask) + 1;
constexpr int64_t kCpuParts = 16;
constexpr int64_t kUnknown = -1, kLargestValue = int64_t{1} << 56;

/// How much of each slice is wanted. Each includes those before it, and costs more to decode.
enum class Depth {
  Use,         ///< The columns up to `MemoryPeak`.
  Settings,    ///< All columns.
  Histograms,  ///< The histograms too.
};

/// One series over a stretch of time: a report's sample, which ends at `time`, or the sum of the samples in a step
/// that begins there.
struct Slice {
  Slice() { values.fill(kUnknown); }

  Time time;
  std::array<int64_t, kColumns> values{};
  Histogram cpus{Histogram::kCpuBits}, memories{Histogram::kMemoryBits};  ///< Of a sum's samples.

  int64_t& operator[](Column column) { return values.at(static_cast<size_t>(column)); }
  int64_t operator[](Column column) const { return values.at(static_cast<size_t>(column)); }
  std::optional<int64_t> get(Column column) const {
    return (*this)[column] < 0 ? std::nullopt : std::optional((*this)[column]);
  }
  void set(Column column, std::optional<int64_t> value) {
    (*this)[column] = value ? std::clamp<int64_t>(*value, 0, kLargestValue) : kUnknown;
  }
  template <class Tag>
  void set(Column column, std::optional<Unit<Tag>> unit) {
    set(column, unit ? std::optional(unit->value) : std::nullopt);
  }

  Duration covered() const { return Duration(std::max<int64_t>((*this)[Column::Covered], 1)); }
  Usage usage() const;
  bool operator==(const Slice&) const = default;
};

Slice sampleOf(Time time, Duration covered, const Usage& usage);

/// Adds up slices of one series. Means are weighted by the time that they cover, and other columns take the highest.
class SliceSum {
 public:
  explicit SliceSum(bool withHistograms = true) : withHistograms_(withHistograms) {}
  void add(const Slice& slice);
  Slice take(Time time);

 private:
  bool withHistograms_;
  Slice sum_;
  std::array<double, 16> weighted_{}, weights_{};  ///< For each column that is a mean.
};

void sortByTime(std::vector<Slice>& slices);
/// One sum for each step that has slices. `slices` are in order of time.
std::vector<Slice> sumBySteps(const std::vector<Slice>& slices, Duration step, bool withHistograms = true);

}  // namespace allot::history
