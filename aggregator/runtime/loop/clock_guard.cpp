#include "aggregator/runtime/loop/clock_guard.h"

#include <algorithm>

#include "shared/base/clock_override.h"

namespace allot::runtime {
namespace {

/// Smaller steps are the daily work of NTP.
constexpr Duration kSmallStep = 1min;
/// Less downtime than this needs no witness, and a witness may be off by this much.
constexpr Duration kShortDowntime = 1h;
constexpr Duration kBelieveAfter = 1h;

Duration sinceOrigin(SteadyTime steady) { return std::chrono::floor<Duration>(steady.time_since_epoch()); }
Time originOf(Instant instant) { return instant.wall - sinceOrigin(instant.steady); }

class MachineClock : public Clock {
 public:
  Instant now() const override { return {.wall = machineTime(), .steady = std::chrono::steady_clock::now()}; }
};

}  // namespace

const Clock& machineClock() {
  static const MachineClock clock;
  return clock;
}

ClockGuard::ClockGuard(const Clock& machine, Start start) : machine_(machine), hasPast_(start.lastBelieved) {
  const Instant began = machine.now();
  const Time lowerBound = start.lastBelieved.value_or(start.hasApiServer ? Time() : began.wall);
  state_.origin = originOf({lowerBound, began.steady});
  update(began);
}

void ClockGuard::believe(Time origin, bool confirmed) const {
  const bool isSetback = state_.doubt && origin + kSmallStep < std::max(state_.doubt->latestOrigin, state_.origin);
  state_ = {
      .origin = origin, .isPresent = true, .confirmed = confirmed, .setbacks = state_.setbacks + (isSetback ? 1 : 0)};
}

void ClockGuard::update(Instant machine) const {
  const Time origin = originOf(machine);
  const Duration jump = origin - state_.origin;
  std::optional<Doubt>& doubt = state_.doubt;
  if (jump >= -kSmallStep && jump <= (state_.isPresent ? kSmallStep : kShortDowntime)) {
    believe(origin, state_.confirmed);
  } else if (!doubt || std::chrono::abs(origin - doubt->origin) > std::chrono::abs(jump) / 10) {
    doubt = Doubt{origin, doubt ? std::max(doubt->latestOrigin, origin) : origin, machine.steady};
    state_.confirmed = false;
  } else if (machine.steady - doubt->since >= kBelieveAfter) {
    believe(origin, false);
  }
}

ClockGuard::Reading ClockGuard::read() const {
  const std::lock_guard lock(mutex_);
  const Instant machine = machine_.now();
  update(machine);
  Reading reading{.likely = machine.wall,
                  .believed = state_.origin + sinceOrigin(machine.steady),
                  .isPresent = state_.isPresent,
                  .confirmed = state_.confirmed,
                  .setbacks = state_.setbacks};
  if (!state_.doubt) return reading;
  reading.jump = hasPast_ || state_.isPresent ? machine.wall - reading.believed : 0s;
  if (const std::optional<Time>& witness = state_.doubt->witness) {
    reading.denied = true;
    const Time byBothClocks = std::min(*witness + sinceOrigin(machine.steady), machine.wall);
    if (!state_.isPresent) reading.believed = std::max(reading.believed, byBothClocks);
  }
  if (*reading.jump < 0s || (reading.denied && reading.isPresent)) reading.likely = reading.believed;
  return reading;
}

Instant ClockGuard::now() const { return {.wall = read().believed, .steady = machine_.now().steady}; }

void ClockGuard::noteApiServerDate(std::optional<Time> date) {
  const std::lock_guard lock(mutex_);
  const Instant machine = machine_.now();
  update(machine);
  if (!date) {
    if (!hasPast_ && !state_.isPresent) believe(originOf(machine), false);
    return;
  }
  const Time witness = originOf({*date, machine.steady});
  const Duration offMachine = std::chrono::abs(witness - originOf(machine));
  const Duration offBelieved = std::chrono::abs(witness - state_.origin);
  if (!state_.doubt || offMachine < std::min(kShortDowntime, offBelieved)) {
    believe(originOf(machine), offMachine <= kSmallStep);
    return;
  }
  state_.doubt->witness = witness;
  if (state_.isPresent) return;
  // The API server is one witness too. It settles the present only together with the last run.
  if (hasPast_ && witness > state_.origin - kSmallStep && offBelieved <= kShortDowntime) {
    state_.origin = witness;
    state_.isPresent = true;
  }
}

}  // namespace allot::runtime
