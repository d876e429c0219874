#pragma once

#include <span>

#include "aggregator/store/series/series.h"
#include "aggregator/store/series/tiers.h"

namespace allot::history {

/// Reads the slices of a range of time, each part of it from the coarsest tier that serves.
class Scan {
 public:
  /// No slice reaches across a multiple of `step`, as far as the tiers that are left allow.
  Scan(Database& db, Time from, Time until, Duration step, Depth depth);

  using Visit = std::function<void(const Series&, std::vector<Slice>&)>;
  /// Calls `visit` with the slices, in order of time, of each series that has any. `all` are in order of node.
  void read(std::span<const Series> all, const Visit& visit) const;

  /// The length of the finest slices that are left for `time`.
  Duration resolutionAt(Time time) const;
  const Horizons& horizons() const { return horizons_; }

 private:
  struct Piece {
    size_t tier;
    Time from, until;
  };
  void plan(size_t tier, Time from, Time until);
  void readChunks(const Series& series, std::vector<Slice>& slices) const;
  void readNode(std::span<const Series> all, const Visit& visit) const;

  Database& db_;
  Depth depth_;
  Horizons horizons_;
  Time from_, until_;
  std::vector<Piece> pieces_;  ///< In order of time.
};

}  // namespace allot::history
