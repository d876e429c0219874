#include "shared/base/wait.h"

#include <condition_variable>
#include <mutex>
#include <random>

namespace allot {

bool sleepFor(Duration duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

Duration Backoff::next() {
  std::random_device source;
  const Duration jittered(std::uniform_int_distribution<int64_t>(pause_.count() / 2, pause_.count())(source));
  pause_ = std::min(pause_ * 2, ceiling_);
  return jittered;
}

}  // namespace allot
