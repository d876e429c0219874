#include "core/history/measurements.h"

#include <bit>
#include <cmath>

namespace allot::history {
namespace {

constexpr std::array<std::string_view, 4> kHierarchies{"", "v1", "v2", "hybrid"};

/// The columns from `CpuPressure` on are in the order of `kPressureFigures`, and then of `kActivityFigures`.
Column stallColumn(size_t index) { return static_cast<Column>(static_cast<size_t>(Column::CpuPressure) + index); }
double partsOf(Column column) { return column <= Column::CpuWaiting ? 1000 : 1; }

/// Three significant digits say enough of a rate, and the rest would be noise to store.
int64_t storedFigure(Column column, double figure) {
  const double largest = column <= Column::CpuWaiting ? 1 : static_cast<double>(kLargestValue) / 2;
  const auto number = static_cast<uint64_t>(std::llround(std::clamp(figure, 0.0, largest) * partsOf(column)));
  const int dropped = column < Column::IoRead ? 0 : std::max(static_cast<int>(std::bit_width(number)) - 10, 0);
  return static_cast<int64_t>(number >> dropped << dropped);
}

void setStalls(Slice& sample, const Pressure& pressure, const Activity& activity) {
  size_t index = 0;
  const auto set = [&](SmallOptional<double> figure) {
    const Column column = stallColumn(index++);
    if (figure) sample[column] = storedFigure(column, *figure);
  };
  for (const auto& figure : kPressureFigures) set(pressure.*figure.member);
  for (const auto& figure : kActivityFigures) set(activity.*figure.member);
}

template <class Figures, size_t N>
Figures figuresIn(const Slice& slice, const std::array<NamedFigure<Figures>, N>& names, size_t first) {
  Figures figures;
  for (size_t i = 0; i < N; ++i) {
    const Column column = stallColumn(first + i);
    if (const auto stored = slice.get(column))
      figures.*names.at(i).member = static_cast<double>(*stored) / partsOf(column);
  }
  return figures;
}

}  // namespace

Pressure pressureOf(const Slice& slice) { return figuresIn(slice, kPressureFigures, 0); }
Activity activityOf(const Slice& slice) { return figuresIn(slice, kActivityFigures, kPressureFigures.size()); }

Measurement measurementOf(const Slice& it) {
  const auto number = [&](Column column) { return it.get(column).value_or(0); };
  return {.interval = Duration(number(Column::Interval)),
          .covered = it.covered(),
          .hierarchy = std::string(kHierarchies.at(number(Column::Hierarchy) % kHierarchies.size())),
          .cpuCapacity = Millicores(number(Column::CpuCapacity)),
          .memoryCapacity = Bytes(number(Column::MemoryCapacity)),
          .pageSize = Bytes(it.get(Column::PageSize).value_or(4096)),
          .usage = it.usage(),
          .pressure = pressureOf(it),
          .cpuLimits = {Millicores(number(Column::CpuLimit)), number(Column::CpuUnbounded)},
          .memoryLimits = {Bytes(number(Column::MemoryLimit)), number(Column::MemoryUnbounded)},
          .activity = activityOf(it)};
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
          .pressure = pressureOf(it),
          .cpuThrottled = throttled ? std::optional(static_cast<double>(*throttled) / 1000) : std::nullopt,
          .covered = it.covered(),
          .activity = activityOf(it),
          .coreMask = it.get(Column::CoreMask)};
}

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
  setStalls(sample, node.pressure, node.activity);
  return sample;
}

Slice sampleOf(Time time, const CgroupReport& cgroup) {
  Slice sample = sampleOf(time, cgroup.covered, cgroup.usage);
  if (cgroup.cpuThrottled)
    sample.set(Column::Throttled, std::llround(1000 * std::clamp(*cgroup.cpuThrottled, 0.0, 1.0)));
  sample.set(Column::CpuLimit, cgroup.enforced.cpuLimit.get());
  sample.set(Column::MemoryLimit, cgroup.enforced.memoryLimit.get());
  sample.set(Column::CpuShares, cgroup.enforced.cpuShares);
  sample.set(Column::CpuWeight, cgroup.enforced.cpuWeight);
  setStalls(sample, cgroup.pressure, cgroup.activity);
  sample.set(Column::CoreMask, cgroup.coreMask);
  return sample;
}

}  // namespace allot::history
