#pragma once

#include <optional>

#include "aggregator/store/sqlite/database.h"
#include "core/model/snapshot.h"

namespace allot {

/// Writes the requests, limits and allocatable of nodes and pods to history when they change. It also notes for how
/// long it has been doing so. For one thread.
class AllocationRecorder {
 public:
  explicit AllocationRecorder(history::Database& db) : db_(db) {}
  /// After a failure the next call goes on from what is stored.
  void record(const Snapshot& snapshot);

 private:
  void reconcileWithStored(const Snapshot& snapshot);
  void recordChanges(const Snapshot& before, const Snapshot& after);
  void heartbeat(const Snapshot& snapshot);

  history::Database& db_;
  std::optional<Snapshot> stored_;  ///< The nodes and pods that are stored. Empty where that is not known.
  std::optional<Time> runBegan_;    ///< Since when changes have been recorded without a break.
  Time lastHeartbeat_;
};

}  // namespace allot
