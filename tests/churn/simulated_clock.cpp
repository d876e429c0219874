#include "tests/churn/simulated_clock.h"

#include "shared/base/clock_override.h"

namespace allot::churn {

void setClock(Time time) {
  static Time simulated;
  static const ClockOverride kOverride([] { return simulated; });
  simulated = time;
}

}  // namespace allot::churn
