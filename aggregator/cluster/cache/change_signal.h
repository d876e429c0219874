#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "shared/base/time.h"

namespace allot {

/// Wakes the threads that wait for a cache to change. Thread-safe.
class ChangeSignal {
 public:
  void raise() {
    const std::lock_guard lock(mutex_);
    ++changes_;
    changed_.notify_all();
  }

  /// Waits until there has been a change since the call that returned `seen`, or until `timeout` is over.
  uint64_t await(uint64_t seen, Duration timeout) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, timeout, [&] { return changes_ != seen; });
    return changes_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t changes_ = 0;
};

}  // namespace allot
