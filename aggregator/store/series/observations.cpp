#include "aggregator/store/series/observations.h"

#include <cmath>

#include "aggregator/store/series/journal.h"
#include "aggregator/store/series/scan.h"
#include "core/model/notice_codes.h"
#include "shared/base/error.h"

namespace allot::history {
namespace {

constexpr std::array<std::string_view, 4> kHierarchies{"", "v1", "v2", "hybrid"};
/// A node whose last sample is older than this is shown as never measured.
constexpr Duration kLookBack = 2h;

Measurement measurementOf(const Slice& it) {
  const auto number = [&](Column column) { return it.get(column).value_or(0); };
  return {.interval = Duration(number(Column::Interval)),
          .covered = it.covered(),
          .hierarchy = std::string(kHierarchies.at(number(Column::Hierarchy) % kHierarchies.size())),
          .cpuCapacity = Millicores(number(Column::CpuCapacity)),
          .memoryCapacity = Bytes(number(Column::MemoryCapacity)),
          .pageSize = Bytes(it.get(Column::PageSize).value_or(4096)),
          .usage = it.usage(),
          .cpuLimits = {Millicores(number(Column::CpuLimit)), number(Column::CpuUnbounded)},
          .memoryLimits = {Bytes(number(Column::MemoryLimit)), number(Column::MemoryUnbounded)}};
}

CgroupReport cgroupOf(const Series& series, const Slice& it) {
  const auto throttled = it.get(Column::Throttled);
  return {.path = series.cgroup,
          .kind = series.kind,
          .podUid = series.podUid,
          .containerId = series.containerId,
          .ns = series.ns,
          .pod = series.pod,
          .container = series.container,
          .enforced = {it.get(Column::CpuShares), it.get(Column::CpuWeight),
                       unitOf<Millicores>(it.get(Column::CpuLimit)), unitOf<Bytes>(it.get(Column::MemoryLimit))},
          .usage = it.usage(),
          .cpuThrottled = throttled ? std::optional(static_cast<double>(*throttled) / 1000) : std::nullopt,
          .covered = it.covered()};
}

/// The slices of the same report, or of the same step, as the node's at `time`.
void readCgroupsAt(Database& db, std::span<const Series> all, Time time, Depth depth,
                   const std::function<void(const Series&, const Slice&)>& visit) {
  Scan(db, readHorizons(db), {time, time + 1ms, 1ms, depth})
      .read(all, [&](const Series& series, const std::vector<Slice>& slices) {
        if (series.level != Level::Node) visit(series, slices.front());
      });
}

std::optional<Slice> lastBefore(Database& db, const Series& node, Time until, Duration within) {
  std::optional<Slice> last;
  Scan(db, readHorizons(db), {until - within, until, 1ms, Depth::Settings})
      .read({&node, 1}, [&](const Series&, std::vector<Slice>& slices) { last = std::move(slices.back()); });
  return last;
}

}  // namespace

Slice sampleOf(Time time, const Measurement& node) {
  Slice sample = sampleOf(time, node.covered, node.usage);
  sample.set(Column::CpuLimit, node.cpuLimits.total.value);
  sample.set(Column::MemoryLimit, node.memoryLimits.total.value);
  sample.set(Column::CpuCapacity, node.cpuCapacity.value);
  sample.set(Column::MemoryCapacity, node.memoryCapacity.value);
  sample.set(Column::CpuUnbounded, node.cpuLimits.unbounded);
  sample.set(Column::MemoryUnbounded, node.memoryLimits.unbounded);
  sample.set(Column::Interval, node.interval.count());
  sample.set(Column::PageSize, node.pageSize.value);
  const auto* hierarchy = std::ranges::find(kHierarchies, node.hierarchy);
  sample.set(Column::Hierarchy, hierarchy == kHierarchies.end() ? 0 : hierarchy - kHierarchies.begin());
  return sample;
}

Slice sampleOf(Time time, const CgroupReport& cgroup) {
  Slice sample = sampleOf(time, cgroup.covered, cgroup.usage);
  if (cgroup.cpuThrottled)
    sample.set(Column::Throttled, std::llround(1000 * std::clamp(*cgroup.cpuThrottled, 0.0, 1.0)));
  sample.set(Column::CpuLimit, cgroup.enforced.cpuLimit);
  sample.set(Column::MemoryLimit, cgroup.enforced.memoryLimit);
  sample.set(Column::CpuShares, cgroup.enforced.cpuShares);
  sample.set(Column::CpuWeight, cgroup.enforced.cpuWeight);
  return sample;
}

void readUseAt(Database& db, const UsageScope& scope, Snapshot& snapshot) {
  using enum UsageScope::Parts;
  if (scope.parts == Nothing) return;
  const Time time = snapshot.time;
  const Duration step = resolutionOf(readHorizons(db), time).step;
  if (step > 1ms)
    snapshot.notices.push_back({notice::kHistoryCoarse, std::nullopt,
                                fmt::format("use at that time is the mean of {}", formatDuration(step))});
  std::vector<Series> parts;
  if (scope.parts != Nodes)
    parts = findSeries(db, {.node = scope.node,
                            .ns = scope.ns,
                            .workload = scope.workload,
                            .pod = scope.pod,
                            .from = time - kLookBack,
                            .until = time + 1ms});
  if (scope.parts == Pods)
    std::erase_if(parts, [](const Series& it) { return it.level != Level::Pod && !it.outside && !it.cgroup.empty(); });

  auto metrics = std::make_shared<ClusterMetrics>(ClusterMetrics{.time = time});
  for (const Series& node : findSeries(db, {Level::Node, scope.node})) {
    // The last minute nearly always has a sample, and is quicker to read.
    auto last = lastBefore(db, node, time + 1ms, 1min);
    if (!last) last = lastBefore(db, node, time + 1ms, kLookBack);
    if (!last) continue;
    const Time seen = std::min(time, last->time + step - 1ms);
    const std::span<const Series> own(std::ranges::lower_bound(parts, node.nodeId, {}, &Series::nodeId),
                                      std::ranges::upper_bound(parts, node.nodeId, {}, &Series::nodeId));
    const Depth depth = scope.parts == Cgroups ? Depth::Settings : Depth::Use;
    if (!last->get(Column::Interval)) {  // The sample is from metrics.k8s.io.
      if (time - seen >= 1min) continue;
      metrics->nodes[node.node] = last->usage();
      readCgroupsAt(db, own, last->time, depth, [&](const Series& it, const Slice& slice) {
        if (it.level == Level::Container) metrics->pods[it.ns + "/" + it.pod][it.container] = slice.usage();
      });
      continue;
    }
    Measurement measurement = measurementOf(*last);
    readCgroupsAt(db, own, last->time, depth,
                  [&](const Series& it, const Slice& slice) { measurement.cgroups.push_back(cgroupOf(it, slice)); });
    snapshot.observations[node.node] = std::make_shared<Observation>(std::move(measurement), last->time, seen);
  }
  snapshot.metrics = std::move(metrics);
}

ByName<std::shared_ptr<const Observation>> lastObservations(Database& db, Time present) {
  ByName<std::shared_ptr<const Observation>> observations;
  for (const Series& node : findSeries(db, {Level::Node})) {
    const auto unsealed = extentOfFrames(db, node.nodeId, Time(), kEndOfTime);
    const auto last = lastBefore(db, node, std::max(node.last, unsealed ? unsealed->last : Time()) + 1ms, 1ms);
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
