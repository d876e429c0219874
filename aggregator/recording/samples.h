#pragma once

#include "aggregator/history/series.h"
#include "aggregator/snapshot/snapshot.h"

namespace allot {

history::SeriesKey seriesOf(const Pod& pod, const std::string& container = {});

/// Stores the use of a report's node, pods, containers and other cgroups. `snapshot` gives the pods their names.
void recordMeasurement(history::Database& db, const Snapshot& snapshot, const Report& report);

/// Stores what metrics.k8s.io says about the nodes that have never had an agent, and about their pods.
void recordClusterMetrics(history::Database& db, const Snapshot& snapshot);

}  // namespace allot
