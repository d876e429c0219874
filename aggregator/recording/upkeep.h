#pragma once

#include <set>
#include <stop_token>

#include "aggregator/cluster/cache/caches.h"
#include "aggregator/runtime/loop/clock.h"
#include "aggregator/store/series/journal.h"

namespace allot {

/// The flags --retention and --max-disk.
struct HistoryLimits {
  Duration retention = 24h * 30;
  std::optional<Bytes> maxDisk;
};

/// It is empty while no damage has been met.
std::optional<Notice> noticeOfDamage(const history::Database& db);

/// Seals the hours that are over, and holds the file to its age and size. For one thread.
class Upkeep {
 public:
  Upkeep(Caches& caches, history::Database& db, HistoryLimits historyLimits, const runtime::Clock& believed)
      : caches_(caches), db_(db), limits_(historyLimits), believed_(believed) {}
  /// Does what is due, resting in between so that reports go on.
  void run(const std::stop_token& stop);

 private:
  void enforceLimits(const std::stop_token& stop);
  std::vector<history::NodeHour> quietHours();

  Caches& caches_;
  history::Database& db_;
  HistoryLimits limits_;
  const runtime::Clock& believed_;
  Time pruned_, fitted_;
  std::set<std::pair<int64_t, Time>> damagedHours_;  ///< By node. They stay in the journal.
  std::set<std::pair<int64_t, Time>> newestFrames_;  ///< Of each node and hour that was due in the last round.
};

}  // namespace allot
