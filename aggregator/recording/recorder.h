#pragma once

#include <thread>

#include "aggregator/recording/past.h"
#include "aggregator/recording/specs.h"
#include "aggregator/recording/tracker.h"
#include "aggregator/recording/upkeep.h"

namespace allot {

/// Keeps history up to date with the caches, on threads of its own: kills in pod status, specs, findings and upkeep.
/// It also gives back the memory that questions about history have taken. It deletes only by the `believed` clock. Its
/// arguments must outlive it.
class Recorder {
 public:
  Recorder(Caches& caches, history::Database& db, FindingTracker& findings, SpecRecorder& specs, PastSnapshots& past,
           HistoryLimits historyLimits, const runtime::Clock& believed);
  ~Recorder();

 private:
  std::vector<std::jthread> threads_;
};

}  // namespace allot
