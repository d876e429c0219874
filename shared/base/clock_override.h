#pragma once

#include <functional>

#include "shared/base/time.h"

namespace allot {

/// What the machine's clock says, whatever `now` does.
Time machineTime();

/// While it exists, `now` calls `tell` on every thread. It must outlive the threads that call `now`.
class ClockOverride {
 public:
  explicit ClockOverride(std::function<Time()> tell);
  ClockOverride(const ClockOverride&) = delete;
  ClockOverride& operator=(const ClockOverride&) = delete;
  ~ClockOverride();

 private:
  const std::function<Time()> tell_;
};

}  // namespace allot
