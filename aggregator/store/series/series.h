#pragma once

#include <optional>
#include <vector>

#include "aggregator/store/sqlite/database.h"
#include "core/history/series.h"

// The table of series. Each has a time range that holds all of its samples, sealed or not, so that a question about one
// time can skip the series of other times. While a series is in its node's reports, its range is open at the end.
namespace allot::history {

std::optional<int64_t> findNodeId(Database& db, std::string_view name);
/// Creates the node where it is new.
int64_t nodeId(Database& db, std::string_view name);

/// What tells a series from the others of its node.
std::string identityOf(const Names& names);

/// Returns the id of the series with these names, and opens its range from `time` on. It creates a series that is new,
/// and otherwise fills in the names that it lacked.
int64_t openSeries(Database& db, int64_t node, const Names& names, Time time);
/// Ends the range of an open series. It has no sample in the journal after `newestFrame`.
void closeSeries(Database& db, int64_t id, Time newestFrame);
/// The same for all open series of a node.
void closeSeriesOfNode(Database& db, int64_t node, Time newestFrame);
/// Ends the open series of the nodes that have sent nothing since `time`.
void closeSeriesOfSilentNodes(Database& db, Time time);

/// What `seriesIn` reads of a join of the tables `series` and `nodes`.
constexpr std::string_view kSeriesColumns =
    "level, kind, outside, cgroup, pod_uid, container_id, namespace, pod, container, owner_kind, owner_name,"
    " series.id, node, name, first, last";
Series seriesIn(const Rows& row);
std::optional<Series> seriesWithId(Database& db, int64_t id);

}  // namespace allot::history
