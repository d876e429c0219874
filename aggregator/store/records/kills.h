#pragma once

#include <vector>

#include "aggregator/store/sqlite/database.h"
#include "shared/model/kill.h"

namespace allot::history {

struct StoredKill {
  int64_t sequence = 0;  ///< In order of arrival.
  Kill kill;
  std::optional<std::string> agentId;  ///< Empty while only pod status has shown it.
};

/// Empty text matches all.
struct KillFilter {
  std::string node, ns, pod, container, kind, cause;
  Time from = Time::min(), until = Time::max();
  std::string workload;  ///< KIND/NAME in any case, or NAME. `killsAfter` doesn't go by it.
};

bool hasKill(Database& db, std::string_view node, std::string_view id);
/// Adds it where its sequence is 0, and otherwise rewrites it.
void saveKill(Database& db, const StoredKill& stored);

/// The newest `limit` that come before (`filter.until`, `beforeSequence`), newest first.
std::vector<StoredKill> newestKills(Database& db, const KillFilter& filter, int64_t beforeSequence, int64_t limit);

/// One page of a table of kills.
struct KillListing {
  enum class Column { Time, Victim, Process, Node, Kills };

  bool byVictim = false;  ///< A row stands for all kills of one pod, or of one node's cgroup that is no pod.
  Column order = Column::Time;
  bool descending = true;
  int64_t offset = 0, limit = 0;
};
struct KillTable {
  std::vector<StoredKill> newest;  ///< Of each row.
  std::vector<int64_t> counts;     ///< How many kills each row stands for.
  int64_t total = 0;               ///< The rows of all pages.
};
KillTable listKills(Database& db, const KillFilter& filter, const KillListing& listing);

/// In order of arrival.
std::vector<StoredKill> killsAfter(Database& db, const KillFilter& filter, int64_t sequence, int64_t limit);
/// Newest first.
std::vector<StoredKill> killsOfPod(Database& db, std::string_view podUid);
int64_t lastKillSequence(Database& db);

/// Kills of pods since `from` that no Event has told of yet.
std::vector<StoredKill> unannouncedKills(Database& db, Time from);
void markAnnounced(Database& db, int64_t sequence);

/// Each is a series of /metrics. Past this many, new ones count under the node and namespace "(other)".
constexpr int64_t kMaxKillTotals = 10'000;
struct KillTotal {
  std::string node, ns, kind, cause;
  int64_t count = 0;
};
std::vector<KillTotal> killTotals(Database& db);

}  // namespace allot::history
