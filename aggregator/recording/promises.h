#pragma once

#include "aggregator/history/series.h"
#include "aggregator/snapshot/snapshot.h"

namespace allot {

/// Writes requests, limits and allocatable to history when they change. For one thread.
class PromiseRecorder {
 public:
  explicit PromiseRecorder(history::Database& db);
  void record(const Snapshot& snapshot);

 private:
  history::Database& db_;
  std::shared_ptr<const Inventory> inventory_;  ///< The one that `ofPods_` was made from.
  std::map<history::SeriesKey, std::string> ofPods_, ofHosts_;
};

}  // namespace allot
