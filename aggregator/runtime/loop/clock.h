#pragma once

#include <chrono>

#include "shared/base/time.h"

namespace allot::runtime {

using SteadyTime = std::chrono::steady_clock::time_point;

/// One moment on both clocks. The wall clock dates records and fires schedules. Timeouts and backoff use the steady
/// clock, because the wall clock may be set forward or back.
struct Instant {
  Time wall;
  SteadyTime steady;
};

/// Tells the time. Tests replace it. Thread-safe.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual Instant now() const = 0;
};

/// The machine's own clocks.
const Clock& systemClock();

}  // namespace allot::runtime
