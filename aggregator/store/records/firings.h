#pragma once

#include "aggregator/store/sqlite/database.h"
#include "core/scaling/firing.h"

namespace allot::history {

/// A firing has one row for each result, however often it is tried.
void saveFiring(Database& db, const Firing& firing, std::string_view result, std::string_view message, Time recorded);
bool hasSucceeded(Database& db, const Firing& firing);

/// The newest `limit` as JSON, oldest first. Empty text matches all.
std::vector<std::string> readFirings(Database& db, std::string_view ns, std::string_view name, Time from, Time until,
                                     int64_t limit);

}  // namespace allot::history
