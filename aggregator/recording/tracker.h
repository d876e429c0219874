#pragma once

#include <mutex>

#include "aggregator/store/records/findings.h"

namespace allot {

/// Opens and closes findings over time. One opens once its measurements have agreed for its timeout, and closes
/// once it has not been found for `kLinger`. Thread-safe.
class FindingTracker {
 public:
  static constexpr Duration kLinger = 30s;

  /// Goes on with the findings that the last run left open. Without `patient`, each opens at first sight.
  FindingTracker(history::Database& db, bool patient);

  /// The open findings after a look at `snapshot`.
  std::vector<history::Episode> update(const Snapshot& snapshot);
  /// As of the last update.
  std::vector<history::Episode> open();

 private:
  struct Tracked {
    history::Episode episode;
    Time lastFound;
    Time firstObserved;
    bool open = false;
    bool unsaved = false;
  };

  std::vector<Finding> find(const Snapshot& snapshot);
  void save();

  history::Database& db_;
  const bool patient_;
  std::mutex mutex_;
  ByName<Tracked> tracked_;
  std::vector<history::Episode> closed_;  ///< Not yet saved.
  Time updated_;
  /// The findings of schedules, and what they were made from.
  struct Outlook {
    std::vector<Finding> findings;
    decltype(Snapshot::kinds) kinds;
    decltype(Snapshot::nodeIndex) nodes;
    decltype(Snapshot::podIndex) pods;
    Time made;
    Duration cost{};
  } outlook_;
};

}  // namespace allot
