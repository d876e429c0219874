#pragma once

#include <functional>
#include <vector>

#include "aggregator/store/sqlite/database.h"
#include "core/history/series.h"

// Finds series in their table and in the packs. The cost grows with what the filter's range of time holds, and not
// with the history around it.
namespace allot::history {

/// As `SeriesReader::findSeriesInBatches`.
void findSeriesInBatches(Database& db, const SeriesFilter& filter,
                         const std::function<void(std::vector<Series>&)>& visit);
/// In order of node.
std::vector<Series> findSeries(Database& db, const SeriesFilter& filter);
bool hasSeries(Database& db, const SeriesFilter& filter);

}  // namespace allot::history
