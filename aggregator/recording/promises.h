#pragma once

#include "aggregator/store/records/promises.h"
#include "core/model/snapshot.h"

namespace allot {

/// Writes requests, limits and allocatable to history when they change, and notes that the aggregator runs.
/// For one thread.
class PromiseRecorder {
 public:
  explicit PromiseRecorder(history::Database& db) : db_(db) {}
  /// After a failure the next call goes on from what is stored.
  void record(const Snapshot& snapshot);

 private:
  void reconcile(const Snapshot& snapshot);
  void recordChanges(const Snapshot& snapshot);

  history::Database& db_;
  std::optional<Snapshot> stored_;  ///< The nodes and pods that are stored. Empty where that is not known.
  Time began_, beaten_;
};

}  // namespace allot
