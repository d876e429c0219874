#pragma once

#include "aggregator/store/sqlite/database.h"
#include "core/findings/accepted.h"

namespace allot::history {

/// A finding for as long as it was open.
struct Episode {
  Finding finding;
  Time opened;
  std::optional<Time> closed;
  std::string workload;  ///< KIND/NAME, or empty.
  std::optional<Accepted> accepted;
  Time firstFound;  ///< It may have taken a while to open. This is not stored.
};

/// Replaces what was saved of the same finding with the same opening time.
void saveEpisode(Database& db, const Episode& episode);
std::vector<Episode> openEpisodes(Database& db);
/// Those that were open at `time`, as they were last saved.
std::vector<Episode> episodesAt(Database& db, Time time);

/// An empty list or text matches all.
struct EpisodeFilter {
  Time from = Time::min(), until = Time::max();  ///< It must have been open at some time in this range.
  Time closedBy = Time::max();
  std::string ns;
  std::vector<std::string> nodes, types, severities;
  std::string workload;  ///< KIND/NAME in any case, or NAME.
};
/// The last `limit` that match and have closed, the last to close first.
std::vector<Episode> closedEpisodes(Database& db, const EpisodeFilter& filter, int64_t limit);

}  // namespace allot::history
