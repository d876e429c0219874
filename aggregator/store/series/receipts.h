#pragma once

#include <string_view>

#include "aggregator/store/sqlite/database.h"

// What has been stored for each node, so that nothing is stored twice.
namespace allot::history {

/// Returns false where this report has been stored before.
bool noteReceipt(Database& db, int64_t node, std::string_view spool, int64_t sequence, Time received);

/// Notes that a sample from metrics.k8s.io stands for the time `covered` that ends at `time`.
void noteMetricsSample(Database& db, int64_t node, Time time, Duration covered);
bool coveredByMetrics(Database& db, int64_t node, Time time);

}  // namespace allot::history
