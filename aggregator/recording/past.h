#pragma once

#include <mutex>

#include "aggregator/recording/past_objects.h"
#include "aggregator/store/series/observations.h"

namespace allot {

/// Puts past moments together from history. One at a time, since each is as large as the cluster. Thread-safe.
class PastSnapshots {
 public:
  explicit PastSnapshots(history::Database& db) : db_(db) {}

  /// Its settings are taken from `present`. Throws where history doesn't reach back to `time`.
  Snapshot at(Time time, const history::UsageScope& scope, const Snapshot& present);
  /// The last moment's objects are kept for a minute, for the other views of it.
  void forgetIfUnused();

 private:
  history::Database& db_;
  std::timed_mutex mutex_;
  PastObjects objects_;
  std::optional<Snapshot> kept_;
  Time used_;
};

/// Throws unless history reaches back to `time`.
void checkRecorded(history::Database& db, Time time);
/// Warns of the times in [from, until] when the aggregator or its API server was away.
void addGaps(history::Database& db, Time from, Time until, Notices& warnings);

}  // namespace allot
