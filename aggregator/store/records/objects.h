#pragma once

#include <vector>

#include "aggregator/store/sqlite/database.h"

namespace allot::history {

/// Policies, domains and schedules, as JSON, where no cluster keeps them. An empty `object` removes it.
void saveObject(Database& db, std::string_view key, std::string_view object);
std::vector<std::string> loadObjects(Database& db);

}  // namespace allot::history
