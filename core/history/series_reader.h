#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/history/allocation.h"
#include "core/history/series.h"
#include "core/history/slice.h"
#include "shared/model/kill.h"

namespace allot::history {

/// Which slices to read.
struct ScanRange {
  Time from, until;
  /// No slice reaches across a multiple of this, as far as the detail that is kept allows.
  Duration step{};
  Depth depth = Depth::Use;
};

/// The times of a first and a last sample.
struct Extent {
  Time first, last;
};

/// How much detail is kept of some time.
struct Resolution {
  Duration step{};  ///< 1 ms where single samples are kept.
  Time finerFrom;   ///< From here on there is more detail.
};

/// How the core reads history. A reader sees one moment of it, and is for one thread.
class SeriesReader {
 public:
  using VisitSlices = std::function<void(const Series&, std::vector<Slice>&)>;
  using VisitBatch = std::function<void(std::vector<Series>&)>;
  using VisitAllocation = std::function<void(const AllocationInterval&)>;

  virtual ~SeriesReader() = default;

  /// In order of node.
  virtual std::vector<Series> findSeries(const SeriesFilter& filter) const = 0;
  /// The same in batches, so that a month of short-lived pods is never in memory at once. Each batch is in order of
  /// node, and none is empty. `visit` may use the reader.
  virtual void findSeriesInBatches(const SeriesFilter& filter, const VisitBatch& visit) const {
    if (std::vector<Series> all = findSeries(filter); !all.empty()) visit(all);
  }
  virtual bool hasSeries(const SeriesFilter& filter) const { return !findSeries(filter).empty(); }
  /// Calls `visit` for each of `series` that has slices in the range, with those in order of time. `series` are in
  /// order of node. `visit` may use the reader.
  virtual void scan(std::span<const Series> series, const ScanRange& range, const VisitSlices& visit) const = 0;
  /// Roughly the part of [from, until) in which `series` have samples.
  virtual std::optional<Extent> extentOf(std::span<const Series> series, Time from, Time until) const = 0;

  virtual void readAllocations(const AllocationFilter& filter, const VisitAllocation& visit) const = 0;
  /// The OOM kills in a namespace whose cause was a limit, newest first.
  virtual std::vector<Kill> killsAtLimit(const std::string& ns, Time from, Time until) const = 0;

  /// All that came before this time has been deleted.
  virtual Time keptFrom() const = 0;
  virtual Resolution resolutionAt(Time time) const = 0;
};

}  // namespace allot::history
