#include "aggregator/runtime/loop/clock.h"

namespace allot::runtime {
namespace {

class SystemClock : public Clock {
 public:
  Instant now() const override { return {.wall = allot::now(), .steady = std::chrono::steady_clock::now()}; }
};

}  // namespace

const Clock& systemClock() {
  static const SystemClock clock;
  return clock;
}

}  // namespace allot::runtime
