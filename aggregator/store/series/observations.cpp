#include "aggregator/store/series/observations.h"

#include <set>

#include "aggregator/store/series/find_series.h"
#include "aggregator/store/series/journal.h"
#include "aggregator/store/series/scan.h"
#include "core/model/notice_codes.h"
#include "shared/base/error.h"

namespace allot::history {
namespace {

/// A node whose last sample is older than this is shown as never measured.
constexpr Duration kLookBack = 2h;

/// The slices of the same report, or of the same step, as the node's at `time`.
void readCgroupsAt(Database& db, std::span<const Series> all, Time time, Depth depth,
                   const std::function<void(const Series&, const Slice&)>& visit) {
  if (all.empty()) return;
  Scan(db, readHorizons(db), {time, time + 1ms, 1ms, depth})
      .read(all, [&](const Series& series, const std::vector<Slice>& slices) {
        if (series.level != Level::Node) visit(series, slices.front());
      });
}

std::optional<Slice> lastBefore(Database& db, const Horizons& horizons, const Series& node, Time until,
                                Duration within) {
  std::optional<Slice> last;
  Scan(db, horizons, {until - within, until, 1ms, Depth::Settings})
      .read({&node, 1}, [&](const Series&, std::vector<Slice>& slices) { last = std::move(slices.back()); });
  return last;
}

/// A node's last sample at or before some time.
struct LastSample {
  Series node;
  Slice slice;
};

std::vector<LastSample> lastSamplesOfNodes(Database& db, const std::string& onlyNode, Time time) {
  std::vector<LastSample> samples;
  const Horizons horizons = readHorizons(db);
  const SeriesFilter nodes{.level = Level::Node, .node = onlyNode, .from = time - kLookBack, .until = time + 1ms};
  for (Series& node : findSeries(db, nodes)) {
    // The last seconds nearly always have a sample, and are quicker to read.
    std::optional<Slice> last;
    for (const Duration within : {Duration(12s), Duration(1min), kLookBack}) {
      if (!last) last = lastBefore(db, horizons, node, time + 1ms, within);
    }
    if (last) samples.push_back({std::move(node), std::move(*last)});
  }
  return samples;
}

/// The series in `scope` that may have a slice at the time of one of `nodes`.
std::vector<Series> partsOfNodes(Database& db, const UsageScope& scope, const std::vector<LastSample>& nodes) {
  if (scope.parts == UsageScope::Parts::Nodes || nodes.empty()) return {};
  SeriesFilter filter{.node = scope.node,
                      .ns = scope.ns,
                      .workload = scope.workload,
                      .pod = scope.pod,
                      .from = Time::max(),
                      .until = Time::min()};
  for (const LastSample& node : nodes) {
    filter.from = std::min(filter.from, node.slice.time);
    filter.until = std::max(filter.until, node.slice.time + 1ms);
  }
  std::vector<Series> parts = findSeries(db, filter);
  if (scope.parts == UsageScope::Parts::Pods)
    std::erase_if(parts, [](const Series& it) { return it.level != Level::Pod && !it.outside && !it.cgroup.empty(); });
  return parts;
}

/// The series of the hosts that have reported since `time`, and of the cluster's nodes.
std::vector<Series> seriesOfPresentNodes(Database& db, Time time) {
  std::vector<Series> nodes = findSeries(db, {.level = Level::Node, .from = time});
  std::set<std::string> silent;
  for (Rows rows = db.query("SELECT node FROM allocations INDEXED BY allocations_by_name"
                            " WHERE namespace = '' AND pod = '' AND until = ?",
                            Time::max());
       rows.next();)
    silent.insert(rows.string(0));
  for (const Series& node : nodes) silent.erase(node.node);
  for (const std::string& name : silent) std::ranges::move(findSeries(db, {Level::Node, name}), back_inserter(nodes));
  return nodes;
}

}  // namespace

void readUseAt(Database& db, const UsageScope& scope, Snapshot& snapshot) {
  using enum UsageScope::Parts;
  if (scope.parts == Nothing) return;
  const Time time = snapshot.time;
  const Duration step = resolutionOf(readHorizons(db), time).step;
  if (step > 1ms)
    snapshot.notices.push_back({notice::kHistoryCoarse, std::nullopt,
                                fmt::format("use at that time is the mean of {}", formatDuration(step))});
  const std::vector<LastSample> nodes = lastSamplesOfNodes(db, scope.node, time);
  const std::vector<Series> parts = partsOfNodes(db, scope, nodes);

  auto metrics = std::make_shared<ClusterMetrics>(ClusterMetrics{.time = time});
  for (const auto& [node, last] : nodes) {
    const Time seen = std::min(time, last.time + step - 1ms);
    const std::span<const Series> own(std::ranges::lower_bound(parts, node.nodeId, {}, &Series::nodeId),
                                      std::ranges::upper_bound(parts, node.nodeId, {}, &Series::nodeId));
    const Depth depth = scope.parts == Cgroups ? Depth::Settings : Depth::Use;
    if (!last.get(Column::Interval)) {  // The sample is from metrics.k8s.io.
      if (time - seen >= 1min) continue;
      metrics->nodes[node.node] = last.usage();
      readCgroupsAt(db, own, last.time, depth, [&](const Series& it, const Slice& slice) {
        if (it.level == Level::Container) metrics->pods[it.ns + "/" + it.pod][it.container] = slice.usage();
      });
      continue;
    }
    Measurement measurement = measurementOf(last);
    readCgroupsAt(db, own, last.time, depth,
                  [&](const Series& it, const Slice& slice) { measurement.cgroups.push_back(cgroupOf(it, slice)); });
    snapshot.observations[node.node] = std::make_shared<Observation>(std::move(measurement), last.time, seen);
  }
  snapshot.metrics = std::move(metrics);
}

ByName<std::shared_ptr<const Observation>> lastObservations(Database& db, Time present) {
  ByName<std::shared_ptr<const Observation>> observations;
  for (const Series& node : seriesOfPresentNodes(db, present - kForgetHostsAfter)) {
    const auto unsealed = extentOfFrames(db, node.nodeId, Time(), kEndOfTime);
    const auto last =
        lastBefore(db, readHorizons(db), node, std::max(node.last, unsealed ? unsealed->last : Time()) + 1ms, 1ms);
    if (!last || !last->get(Column::Interval)) continue;
    Time seen = std::min(last->time, present);
    readFrames(db, node.nodeId, last->time, last->time + 1ms,
               [&](FrameReader& frame) { seen = last->time + frame.skew(); });
    Measurement measurement = measurementOf(*last);
    if (!Observation(measurement, last->time, seen).staleAt(present)) {
      readCgroupsAt(db, findSeries(db, {.node = node.node, .from = last->time}), last->time, Depth::Settings,
                    [&](const Series& it, const Slice& slice) { measurement.cgroups.push_back(cgroupOf(it, slice)); });
    }
    observations[node.node] = std::make_shared<Observation>(std::move(measurement), last->time, seen);
  }
  return observations;
}

}  // namespace allot::history
