#pragma once

#include <thread>

#include "aggregator/recording/tracker.h"
#include "aggregator/sources/state.h"

namespace allot {

/// Keeps history up with the state, on threads of its own: kills in pod status, specs, findings and retention.
/// Its arguments must outlive it.
class Recorder {
 public:
  Recorder(State& state, history::Database& db, FindingTracker& findings, Duration retention);
  ~Recorder();

 private:
  std::vector<std::jthread> threads_;
};

}  // namespace allot
