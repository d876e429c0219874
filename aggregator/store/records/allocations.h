#pragma once

#include <functional>
#include <optional>

#include "aggregator/store/series/packs.h"
#include "core/history/allocation.h"

namespace allot::history {

/// Equal for intervals that would be stored alike, whenever they held. Of a summary, only the requests, the limits and
/// the allocatable are stored.
int64_t contentDigest(const AllocationInterval& interval);

void beginAllocation(Database& db, const AllocationInterval& interval);
/// Ends the interval that is open under the node, namespace and pod of `names`.
void endAllocation(Database& db, const AllocationInterval& names, Time time);

/// From `since` on, the node's intervals have these labels. A node starts an interval with each change to its pods, so
/// its labels are stored apart, and only when they change.
void saveNodeLabels(Database& db, std::string_view node, const Labels& labels, Time since);

std::optional<Time> oldestAllocation(Database& db);
void readAllocations(Database& db, const AllocationFilter& filter,
                     const std::function<void(const AllocationInterval&)>& visit);

/// Up to `most` intervals that ended before `time`.
std::vector<EndedRow> findEndedAllocations(Database& db, Time time, int64_t most);
/// Deletes the row, and returns what is to be packed.
std::optional<RowToPack> takeEndedAllocation(Database& db, int64_t id);

}  // namespace allot::history
