#pragma once

#include <span>
#include <vector>

#include "aggregator/store/series/tiers.h"
#include "core/history/series_reader.h"

namespace allot::history {

Resolution resolutionOf(const Horizons& horizons, Time time);

/// Reads the slices of a range of time from the chunks, the packs and the journal. It reads each part of the range
/// from the coarsest tier that is fine enough.
class Scan {
 public:
  Scan(Database& db, const Horizons& horizons, const ScanRange& range);

  /// As `SeriesReader::scan`.
  void read(std::span<const Series> all, const SeriesReader::VisitSlices& visit) const;

 private:
  struct Piece {
    size_t tier;
    Time from, until;
  };
  void plan(size_t tier, Time from, Time until);
  /// For a time whose detail has been deleted: from the finest tiers that are left.
  void planFromCoarserTiers(size_t tier, Time from, Time until);
  void readChunks(const Series& series, std::vector<Slice>& slices) const;
  void readNode(std::span<const Series> all, const SeriesReader::VisitSlices& visit) const;

  Database& db_;
  Depth depth_;
  Horizons horizons_;
  Time from_, until_;
  std::vector<Piece> pieces_;  ///< In order of time.
};

}  // namespace allot::history
