#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <set>

#include "aggregator/store/records/findings.h"
#include "core/findings/checks/list.h"

namespace allot {

/// Opens and closes findings over time. One opens once its measurements have agreed for its timeout, and closes
/// once it has not been found for `kLinger`, unless it `standsWithoutPods`. Thread-safe.
class FindingTracker {
 public:
  static constexpr Duration kLinger = 30s;

  /// Goes on with the findings that the last run left open. Without `followsOverTime`, each opens at first sight and
  /// none is saved. While the disk is full, it holds on to at most `maxUnsaved` closed findings that never reached the
  /// file.
  FindingTracker(history::Database& db, bool followsOverTime, size_t maxUnsaved = 10'000);

  /// Runs the checks on `snapshot`, unless their last results still hold for it.
  void update(const Snapshot& snapshot);
  /// As of the last update, in order of key. With `isWanted`, only those that it picks.
  std::vector<history::Episode> open(const std::function<bool(const history::Episode&)>& isWanted = nullptr);
  /// When the checks first ran. Empty until they have.
  std::optional<Time> firstChecked();
  /// Says which types of findings the last update could neither open nor close. If a `type` is given, it says so only
  /// if that is one of them.
  Notices notices(std::string_view type = {});

 private:
  struct Tracked {
    history::Episode episode;
    Time lastFound;
    Time firstObserved;
    bool open = false;
    bool unsaved = false;  ///< It has changed since it was saved.
    bool stored = false;   ///< The file has a row for it.
  };

  /// Equal for two runs of the checks that would see the same.
  struct CheckedInput {
    decltype(Snapshot::kinds) kinds;
    decltype(Snapshot::nodeIndex) nodes;
    decltype(Snapshot::podIndex) pods;
    decltype(Snapshot::metrics) metrics;
    bool current = false;
    /// The address and time of each observation. Holding on to the observations themselves would take much memory.
    std::vector<std::pair<const void*, Time>> observations;
    int64_t lastKill = 0;

    bool operator==(const CheckedInput&) const = default;
  };

  CheckedInput inputOf(const Snapshot& snapshot);
  bool lastResultsHoldFor(const CheckedInput& input, Time time) const;
  CheckResults find(const Snapshot& snapshot);
  void noteFound(Finding finding, const std::string& key, Time time);
  void closeMissing(const std::set<std::string>& found, const CheckResults& results, const Snapshot& snapshot);
  void noteAcceptance(const Snapshot& snapshot);
  void save();

  history::Database& db_;
  const bool followsOverTime_;
  const size_t maxUnsaved_;
  std::mutex mutex_;
  ByName<Tracked> tracked_;
  /// Closed findings that wait to be saved. The first list has those that the file still shows as open.
  std::vector<history::Episode> closedStored_;
  std::deque<history::Episode> closedUnstored_;
  struct LastRun {
    CheckedInput input;
    Time time;
    Duration cost{};
  };
  std::optional<LastRun> lastRun_;
  std::optional<Time> firstChecked_;
  Notices notices_;
  std::set<std::string, std::less<>> skippedTypes_;
  /// The results of the costly checks, and what they were made from.
  struct CostlyChecks {
    CheckResults results;
    decltype(Snapshot::kinds) kinds;
    decltype(Snapshot::nodeIndex) nodes;
    decltype(Snapshot::podIndex) pods;
    Time made;
    Duration cost{};
  } costly_;
};

}  // namespace allot
