#include "aggregator/runtime/runner.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "aggregator/runtime/loop/loop.h"
#include "shared/base/log.h"
#include "shared/base/wait.h"

namespace allot::runtime {

Runner::Runner(ControllerSpec spec, const Environment& environment)
    : spec_(std::move(spec)),
      environment_(environment),
      client_(environment.cluster, abort_.get_token(), spec_.retryAfter),
      executor_({.clock = &clock(),
                 .client = &client_,
                 .journal = environment.journal,
                 .events = environment.events,
                 .inTerm = [this] { return inTerm(); },
                 .concurrency = spec_.concurrency}),
      thread_(startLoop({.activity = spec_.activity, .onStop = [this] { finish(); }},
                        [this](const std::stop_token& stop) { return step(stop); })) {}

Runner::~Runner() {
  requestStop();
  finished_.get_future().wait_until(deadline_);
  abort_.request_stop();
}

void Runner::requestStop() {
  if (thread_.request_stop()) deadline_ = systemClock().now().steady + spec_.shutdownGrace;
}

bool Runner::waitsForClock() const {
  if (environment_.guard == nullptr) return false;
  const ClockGuard::Reading reading = environment_.guard->read();
  return !reading.isPresent && (spec_.needsPresentTime || !reading.denied);
}

Duration Runner::step(const std::stop_token& stop) {
  if (!inTerm()) return 1s;  // The runner is about to be destroyed.
  if (waitsForClock()) return 20ms;
  Caches& caches = *environment_.caches;
  const SteadyTime began = systemClock().now().steady;
  const uint64_t seen = caches.changes.await(0, 0s);
  Reconciled last;
  {
    Snapshot snapshot = spec_.snapshot ? spec_.snapshot(caches) : Snapshot();
    const Instant present = clock().now();
    snapshot.time = present.wall;
    last = executor_.complete(*spec_.controller, spec_.controller->reconcile(snapshot, present));
  }
  if (!last.wakeOnChange) return last.requeueAfter;

  // Changes gather during this pause, which on a large cluster keeps the controller from taking a whole core.
  const auto worked = std::chrono::round<Duration>(systemClock().now().steady - began);
  if (sleepFor(std::clamp(worked, 5ms, 200ms), stop)) caches.changes.await(seen, last.requeueAfter);
  return 0s;
}

void Runner::finish() {
  try {
    while (inTerm() && !abort_.stop_requested()) {
      Reconciled work = spec_.controller->finish(clock().now());
      if (!work.hasWork()) break;
      executor_.complete(*spec_.controller, std::move(work));
    }
  } catch (const std::exception& error) {
    log::warning("{}: {}", spec_.activity, error.what());
  }
  finished_.set_value();
}

}  // namespace allot::runtime
