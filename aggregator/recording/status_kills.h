#pragma once

#include <deque>

#include "aggregator/cluster/cache/caches.h"
#include "aggregator/store/sqlite/database.h"

namespace allot {

/// Records the kills that pod status shows, as the pod cache notices them. For one thread.
class StatusKillRecorder {
 public:
  /// While the disk is full, the oldest pods are given up so that no more than `maxWaiting` wait.
  StatusKillRecorder(Caches& caches, history::Database& db, Duration retention, size_t maxWaiting = 10'000)
      : caches_(caches), db_(db), retention_(retention), maxWaiting_(maxWaiting) {}

  /// Throws where a write fails. What is not yet written waits for the next call.
  void record(std::vector<PodPtr> killed, Time present);

 private:
  struct Waiting {
    Time noticed;
    PodPtr pod;
  };
  void writeDue(Time present);

  Caches& caches_;
  history::Database& db_;
  Duration retention_;
  size_t maxWaiting_;
  std::deque<Waiting> waiting_;
};

}  // namespace allot
