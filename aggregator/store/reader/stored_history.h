#pragma once

#include "aggregator/store/series/scan.h"
#include "aggregator/store/sqlite/database.h"
#include "core/history/series_reader.h"

namespace allot::history {

/// The history file as the core reads it. Make and use it inside `Database::read`.
class StoredHistory : public SeriesReader {
 public:
  explicit StoredHistory(Database& db) : db_(db), horizons_(readHorizons(db)) {}

  std::vector<Series> findSeries(const SeriesFilter& filter) const override;
  void findSeriesInBatches(const SeriesFilter& filter, const VisitBatch& visit) const override;
  bool hasSeries(const SeriesFilter& filter) const override;
  void scan(std::span<const Series> series, const ScanRange& range, const VisitSlices& visit) const override;
  std::optional<Extent> extentOf(std::span<const Series> series, Time from, Time until) const override;
  void readAllocations(const AllocationFilter& filter, const VisitAllocation& visit) const override;
  std::vector<Kill> killsAtLimit(const std::string& ns, Time from, Time until) const override;
  Time keptFrom() const override { return horizons_[kHours]; }
  Resolution resolutionAt(Time time) const override { return resolutionOf(horizons_, time); }

 private:
  Database& db_;
  Horizons horizons_;
};

}  // namespace allot::history
