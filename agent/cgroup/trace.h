#pragma once

#include <vector>

#include "agent/cgroup/reader.h"

namespace allot::cgroup {

/// One moment by both clocks. Rates use the steady clock, because the wall clock may be set.
struct Moment {
  Time wall;
  std::chrono::nanoseconds steady{};
  static Moment now();
};

/// One cgroup's samples: the sums of the current interval, and the recent course of its memory.
class Trace {
 public:
  void add(const Sample& sample, Moment moment);
  /// Fills in the report's usage, throttling, pressure and growth, and begins the next interval.
  void closeInterval(const Stalls& stalls, Moment moment, CgroupReport& report);
  /// Sets the counters that the first interval is measured from.
  void beginStalls(const Stalls& stalls, Moment moment);

  bool begun() const { return lastAt_.has_value(); }
  /// Up to a minute of samples, oldest first.
  const std::vector<MemorySample>& lastMinute() const { return minute_; }

 private:
  void remember(MemorySample sample);

  struct Interval {
    std::chrono::nanoseconds cpuTime{};
    std::chrono::nanoseconds cpuSpan{};  ///< The part of `span` for which the CPU time is known.
    std::chrono::nanoseconds span{};
    Bytes memorySum;
    int64_t memorySamples = 0;
    Usage peaks;
  };
  Interval interval_;
  Sample last_;
  std::optional<std::chrono::nanoseconds> lastAt_;
  Stalls stalls_;
  std::chrono::nanoseconds stallsAt_{};
  std::vector<MemorySample> minute_;
  std::vector<MemorySample> halfHour_;
};

/// The rise of `samples`, where they lie close to a rising line and their last third still rises.
std::optional<Growth> steadyGrowth(const std::vector<MemorySample>& samples);

}  // namespace allot::cgroup
