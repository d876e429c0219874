#pragma once

#include <stop_token>

#include "shared/base/time.h"

namespace allot {

/// Sleeps. Returns false, at once, when a stop is requested.
bool sleepFor(Duration duration, const std::stop_token& stop);

/// Exponential backoff. The pause doubles up to a ceiling, with jitter so that many clients don't retry together.
class Backoff {
 public:
  explicit Backoff(Duration ceiling) : ceiling_(ceiling) {}
  Duration next();
  void reset() { pause_ = kFirst; }

 private:
  static constexpr Duration kFirst = 250ms;
  Duration ceiling_;
  Duration pause_ = kFirst;
};

}  // namespace allot
