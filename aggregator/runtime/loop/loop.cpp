#include "aggregator/runtime/loop/loop.h"

#include <sys/resource.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "shared/base/log.h"
#include "shared/base/wait.h"

namespace allot::runtime {
namespace {

/// A third of a usual thread's weight. With less, a lock that such a thread holds would keep the others waiting.
constexpr int kBackgroundNiceness = 5;

void repeat(const LoopOptions& options, const Step& step, const std::stop_token& stop) {
  Backoff backoff(options.maxBackoff);
  std::string lastLogged;
  Duration pause{};
  while (sleepFor(pause, stop)) {
    const auto began = std::chrono::steady_clock::now();
    try {
      pause = step(stop);
      backoff.reset();
      lastLogged.clear();
    } catch (const std::exception& error) {
      if (!stop.stop_requested() && lastLogged != error.what()) log::warning("{}: {}", options.activity, error.what());
      lastLogged = error.what();
      pause = backoff.next();
    }
    const auto worked = std::chrono::round<Duration>(std::chrono::steady_clock::now() - began);
    pause = std::max(pause, options.restFactor * worked);
  }
}

}  // namespace

std::jthread startLoop(LoopOptions options, Step step) {
  return std::jthread([options = std::move(options), step = std::move(step)](const std::stop_token& stop) {
    // On Linux, this changes the calling thread alone.
    if (options.inBackground) setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + kBackgroundNiceness);
    repeat(options, step, stop);
    if (options.onStop) options.onStop();
  });
}

}  // namespace allot::runtime
