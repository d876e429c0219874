#pragma once

#include "aggregator/store/series/observations.h"

namespace allot {

/// Puts past moments together from history. One at a time, since each is as large as the cluster. Thread-safe.
class Past {
 public:
  explicit Past(history::Database& db) : db_(db) {}

  /// `present` lends it the settings. Throws where history doesn't reach back to `time`.
  Snapshot at(Time time, const history::Wanted& wanted, const Snapshot& present);
  /// The last moment's objects are kept for a minute, for the other views of it.
  void forgetIfUnused();

 private:
  history::Database& db_;
  std::mutex mutex_;
  std::optional<Snapshot> kept_;
  Time used_;
};

/// Throws unless history reaches back to `time`.
void checkRecorded(history::Database& db, Time time);
/// Warns of the times in [from, until] when the aggregator or its API server was away.
void addGaps(history::Database& db, Time from, Time until, Notices& warnings);

}  // namespace allot
