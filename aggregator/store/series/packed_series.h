#pragma once

#include "aggregator/store/series/packs.h"
#include "core/history/series.h"
#include "core/history/slice.h"

// A short series that has ended moves into a pack, with its samples. It then has no row, no id and no chunks. Its sums
// are worked out when they are read.
namespace allot::history {

/// Up to `most` short series that ended before `time`, and whose single samples are still kept.
std::vector<EndedRow> findEndedSeries(Database& db, Time time, int64_t most);
/// Deletes the series with its chunks, and returns what is to be packed. It leaves a series alone that is not fit for
/// a pack, such as one with samples that are not sealed yet.
std::optional<RowToPack> takeEndedSeries(Database& db, int64_t id);

/// Calls `visit` for each packed series that `filter` matches, until it returns false.
void readPackedSeries(Database& db, const SeriesFilter& filter, const std::function<bool(Series)>& visit);
/// What the chunks of `tier` would hold of the packed samples of `series`.
std::vector<Slice> packedSlicesOf(const Series& series, size_t tier, Depth depth);

}  // namespace allot::history
