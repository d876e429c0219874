#pragma once

#include "aggregator/history/database.h"
#include "aggregator/snapshot/objects.h"

namespace allot::history {

void saveRegistration(Database& db, const Registration& registration);
/// Tombstones too.
std::vector<Registration> loadRegistrations(Database& db);

}  // namespace allot::history
