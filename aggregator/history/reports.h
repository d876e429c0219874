#pragma once

#include <vector>

#include "aggregator/history/database.h"
#include "shared/model/report.h"

namespace allot::history {

/// Returns false where this report has been stored before.
bool noteReport(Database& db, const Report& report, Time received);

struct Latest {
  Time seen;
  std::string report;
};
void saveLatest(Database& db, std::string_view node, Time seen, std::string_view report);
std::vector<Latest> loadLatest(Database& db);

}  // namespace allot::history
