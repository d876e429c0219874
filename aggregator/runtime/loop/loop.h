#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <thread>

#include "shared/base/time.h"

namespace allot::runtime {

struct LoopOptions {
  std::string activity;  ///< What the loop does, for the log, such as "recording kills".
  /// After a failure the pause starts at a quarter of a second and doubles up to this.
  Duration maxBackoff = 5s;
  /// The loop rests at least so many times as long as a step took. With 9 it uses at most a tenth of a core.
  int restFactor = 0;
  /// Nobody waits for its steps, so on a busy machine its thread gets less of the CPU than the others.
  bool inBackground = false;
  /// Runs on the loop's thread after the last step.
  std::function<void()> onStop;
};

/// Does one round of work, and returns how long to wait before the next.
using Step = std::function<Duration(const std::stop_token&)>;

/// Repeats `step` on a thread of its own until that thread is asked to stop. A step that throws is tried again with
/// backoff, and its failure is logged once for as long as it stays the same.
std::jthread startLoop(LoopOptions options, Step step);

}  // namespace allot::runtime
