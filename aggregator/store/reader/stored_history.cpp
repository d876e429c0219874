#include "aggregator/store/reader/stored_history.h"

#include <algorithm>
#include <utility>

#include "aggregator/store/records/allocations.h"
#include "aggregator/store/records/kills.h"
#include "aggregator/store/series/find_series.h"
#include "aggregator/store/series/journal.h"

namespace allot::history {

std::vector<Series> StoredHistory::findSeries(const SeriesFilter& filter) const {
  return history::findSeries(db_, filter);
}

void StoredHistory::findSeriesInBatches(const SeriesFilter& filter, const VisitBatch& visit) const {
  history::findSeriesInBatches(db_, filter, visit);
}

bool StoredHistory::hasSeries(const SeriesFilter& filter) const { return history::hasSeries(db_, filter); }

void StoredHistory::scan(std::span<const Series> series, const ScanRange& range, const VisitSlices& visit) const {
  Scan(db_, horizons_, range).read(series, visit);
}

std::optional<Extent> StoredHistory::extentOf(std::span<const Series> series, Time from, Time until) const {
  std::optional<Extent> whole;
  const auto widen = [&](Extent part) {
    whole = whole ? Extent{std::min(whole->first, part.first), std::max(whole->last, part.last)} : part;
  };
  std::optional<int64_t> node;
  for (const Series& each : series) {
    if (each.first < until && each.last >= from) widen({std::max(each.first, from), std::min(each.last, until)});
    if (each.id == 0) continue;  // A packed series has nothing in the journal.
    const bool isFirstOfNode = std::exchange(node, each.nodeId) != each.nodeId;
    if (!isFirstOfNode) continue;
    if (const auto unsealed = extentOfFrames(db_, each.nodeId, from, until)) widen(*unsealed);
  }
  return whole;
}

void StoredHistory::readAllocations(const AllocationFilter& filter, const VisitAllocation& visit) const {
  history::readAllocations(db_, filter, visit);
}

std::vector<Kill> StoredHistory::killsAtLimit(const std::string& ns, Time from, Time until) const {
  constexpr int64_t kMaxKills = 20'000;
  const KillFilter filter{.ns = ns, .kind = "oom-kill", .cause = "limit", .from = from, .until = until};
  std::vector<Kill> kills;
  for (StoredKill& stored : newestKills(db_, filter, 0, kMaxKills)) kills.push_back(std::move(stored.kill));
  return kills;
}

}  // namespace allot::history
