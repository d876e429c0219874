#pragma once

#include "aggregator/store/sqlite/database.h"
#include "core/model/kinds/registration.h"

namespace allot::history {

void saveRegistration(Database& db, const Registration& registration);
/// Tombstones too.
std::vector<Registration> loadRegistrations(Database& db);

}  // namespace allot::history
