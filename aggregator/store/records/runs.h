#pragma once

#include <optional>
#include <vector>

#include "aggregator/store/sqlite/database.h"

// A run is a stretch of time in which changes to nodes and pods were recorded without a break.
namespace allot::history {

/// Notes that the run which began at `began` was still going at `time`.
void saveHeartbeat(Database& db, Time began, Time time);
std::optional<Time> lastHeartbeat(Database& db);

struct Gap {
  Time from, until;
};
/// The times between runs that overlap [from, until].
std::vector<Gap> gapsIn(Database& db, Time from, Time until);

}  // namespace allot::history
