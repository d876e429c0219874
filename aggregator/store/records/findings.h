#pragma once

#include "aggregator/store/sqlite/database.h"
#include "core/findings/finding.h"

namespace allot::history {

/// A finding for as long as it was open.
struct Episode {
  Finding finding;
  Time opened;
  std::optional<Time> closed;
};

/// Replaces what was saved of the same finding with the same opening time.
void saveEpisode(Database& db, const Episode& episode);
std::vector<Episode> openEpisodes(Database& db);
/// Those that were open at `time`, as they were last saved.
std::vector<Episode> episodesAt(Database& db, Time time);
/// Those that were open at some time in the range and have closed since, the last to close first.
std::vector<Episode> closedEpisodes(Database& db, Time from, Time until, int64_t limit);

}  // namespace allot::history
