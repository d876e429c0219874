#pragma once

#include <mutex>

#include "aggregator/cluster/cache/change_signal.h"
#include "core/model/index.h"

namespace allot {

/// The health of the Nodes or of the pods, each of which has a single source. Thread-safe.
class ListHealth {
 public:
  /// Without a source there is no list to wait for. `changes` must outlive it.
  ListHealth(bool hasSource, ChangeSignal& changes)
      : changes_(changes),
        health_{hasSource ? Health::State::Pending : Health::State::NotGiven},
        everComplete_(!hasSource) {}

  void set(Health health) {
    const std::lock_guard lock(mutex_);
    everComplete_ = everComplete_ || health.complete();
    health_ = std::move(health);
    changes_.raise();
  }

  Health get() {
    const std::lock_guard lock(mutex_);
    return health_;
  }

  /// Whether there has been a whole list, even if it has fallen behind since.
  bool everComplete() {
    const std::lock_guard lock(mutex_);
    return everComplete_;
  }

 private:
  ChangeSignal& changes_;
  std::mutex mutex_;
  Health health_;
  bool everComplete_;
};

}  // namespace allot
