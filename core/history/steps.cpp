#include "core/history/steps.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/history/measurements.h"

namespace allot::history {
namespace {

/// Where a slice keeps the use of a resource.
struct UseColumns {
  std::string_view resource;
  Column mean, peak;
  double partsPerUnit;
  Histogram Slice::*histogram;
};
constexpr std::array<UseColumns, 2> kUseColumns{{{kCpu, Column::Cpu, Column::CpuPeak, kCpuParts, &Slice::cpus},
                                                 {kMemory, Column::Memory, Column::MemoryPeak, 1, &Slice::memories}}};

Percentiles percentilesOf(const Histogram& histogram, Amount mean, std::optional<Amount> peak) {
  if (histogram.counts().size() <= 1) return {mean, mean, mean};
  // The middle of a bucket may lie above all that was really seen.
  const auto at = [&](double share) { return std::min(*histogram.quantile(share), peak.value_or(Amount(INT64_MAX))); };
  return {at(0.5), at(0.95), at(0.99)};
}

bool isStallColumn(Column column) {
  return column == Column::Throttled || (column >= Column::CpuPressure && column <= Column::Refaults);
}

void setStalls(Point& point, const std::vector<std::pair<double, double>>& stalls) {
  Slice all;
  for (size_t i = 0; i < stalls.size(); ++i) {
    const auto [sum, weight] = stalls[i];
    if (weight > 0) all.values.at(i) = std::llround(static_cast<Column>(i) < Column::Swap ? sum / weight : sum);
  }
  point.pressure = pressureOf(all);
  point.activity = activityOf(all);
  if (const auto throttled = all.get(Column::Throttled)) point.cpuThrottled = static_cast<double>(*throttled) / 1000;
}

}  // namespace

void StepTotals::addStalls(StepUse& step, const Slice& sum, double share) {
  for (size_t i = 0; i < kColumns; ++i) {
    if (sum.values.at(i) < 0 || !isStallColumn(static_cast<Column>(i))) continue;
    step.stalls.resize(kColumns);
    step.stalls[i].first += share * static_cast<double>(sum.values.at(i));
    step.stalls[i].second += share;
  }
}

void StepTotals::Sum::add(std::optional<Amount> amount, int sign) {
  if (amount) add(Sum{static_cast<__int128>(amount->value) * sign, sign});
}

void StepTotals::Sum::add(const Sum& other) {
  total += other.total;
  parts += other.parts;
}

std::optional<Amount> StepTotals::Sum::amount() const {
  if (parts == 0) return std::nullopt;
  return Amount(static_cast<int64_t>(std::min<__int128>(total, INT64_MAX)));
}

void StepTotals::Change::add(const Figures& figures, int sign) {
  allocatable.add(figures.allocatable, sign);
  requested.add(figures.requested, sign);
  limits.add(figures.limits, sign);
  unbounded.add(Amount(figures.unbounded), sign);
}

void StepTotals::Change::add(const Change& other) {
  allocatable.add(other.allocatable);
  requested.add(other.requested);
  limits.add(other.limits);
  unbounded.add(other.unbounded);
}

StepTotals::StepTotals(Time from, Time until, Duration step, bool withStalls)
    : from_(from), step_(step), withStalls_(withStalls), uses_((until - 1ms - floorTo(from, step)) / step + 1) {}

size_t StepTotals::indexOf(Time time) const {
  return std::clamp<int64_t>((time - floorTo(from_, step_)) / step_, 0, std::ssize(uses_) - 1);
}

void StepTotals::addUse(const Slice& sum, double share, bool withPercentiles) {
  StepUse& step = uses_[indexOf(sum.time)];
  if (withStalls_) addStalls(step, sum, share);
  for (size_t i = 0; i < kUseColumns.size(); ++i) {
    const UseColumns& columns = kUseColumns.at(i);
    ResourceUse& use = step.resources.at(i);
    const auto peak = unitOf<Amount>(sum.get(columns.peak));
    addKnown(use.peak, peak);
    const auto parts = sum.get(columns.mean);
    if (!parts) continue;
    const double mean = static_cast<double>(*parts) / columns.partsPerUnit;
    use.mean = use.mean.value_or(0) + mean * share;
    if (withPercentiles) {
      step.percentiles[std::string(columns.resource)] =
          percentilesOf(sum.*columns.histogram, Amount(std::llround(mean)), peak);
    }
  }
}

void StepTotals::addThrottling(const Slice& sum) {
  const auto throttled = sum.get(Column::Throttled);
  if (!throttled) return;
  SmallOptional<double>& most = uses_[indexOf(sum.time)].mostThrottled;
  most = std::max(most.value_or(0), static_cast<double>(*throttled) / 1000);
}

void StepTotals::addKernelSettings(const Slice& sum) {
  const auto figures = [&](Column capacity, Column limit, Column unbounded) {
    return Figures{.allocatable = unitOf<Amount>(sum.get(capacity)),
                   .limits = unitOf<Amount>(sum.get(limit)),
                   .unbounded = sum.get(unbounded).value_or(0)};
  };
  const ResourceSummary settings{
      {std::string(kCpu), figures(Column::CpuCapacity, Column::CpuLimit, Column::CpuUnbounded)},
      {std::string(kMemory), figures(Column::MemoryCapacity, Column::MemoryLimit, Column::MemoryUnbounded)}};
  addToSteps(settings, indexOf(sum.time), indexOf(sum.time) + 1);
}

void StepTotals::addAllocation(const ResourceSummary& summary, Time since, Time until, Time end) {
  if (since >= end || until <= from_) return;
  const bool lastsToTheEnd = until >= end;
  addToSteps(summary, indexOf(since), lastsToTheEnd ? indexOf(end - 1ms) + 1 : indexOf(until));
}

void StepTotals::addToSteps(const ResourceSummary& summary, size_t first, size_t end) {
  for (const auto& [resource, figures] : summary) {
    std::vector<Change>& changes = changes_.try_emplace(resource, uses_.size() + 1).first->second;
    changes[first].add(figures, +1);
    changes[end].add(figures, -1);
  }
}

ResourceSummary StepTotals::allocationAt(size_t index) {
  ResourceSummary summary;
  for (auto& [resource, changes] : changes_) {
    const Change& sums = changes[index];
    changes[index + 1].add(sums);
    // Every allocation has a count of unbounded containers, so without one nothing holds in this step.
    if (const auto unbounded = sums.unbounded.amount()) {
      summary[resource] = {.allocatable = sums.allocatable.amount(),
                           .requested = sums.requested.amount(),
                           .limits = sums.limits.amount(),
                           .unbounded = unbounded->value};
    }
  }
  return summary;
}

std::vector<Point> StepTotals::take(bool everyStep) {
  std::vector<Point> points;
  for (size_t index = 0; index < uses_.size(); ++index) {
    StepUse& step = uses_[index];
    ResourceSummary resources = allocationAt(index);
    const bool measured =
        std::ranges::any_of(step.resources, [](const ResourceUse& use) { return use.mean.has_value(); });
    if (!measured && (!everyStep || resources.empty())) continue;
    for (size_t i = 0; measured && i < kUseColumns.size(); ++i) {
      const ResourceUse& use = step.resources.at(i);
      Figures& figures = resources[std::string(kUseColumns.at(i).resource)];
      if (use.mean) figures.used = Amount(std::llround(std::min(*use.mean, 9e18)));
      figures.peak = use.peak;
    }
    finalizeLimits(resources);
    const Time begins = floorTo(from_, step_) + step_ * static_cast<int64_t>(index);
    points.push_back({std::max(begins, from_), std::move(resources), std::move(step.percentiles)});
    Point& point = points.back();
    setStalls(point, step.stalls);
    if (step.mostThrottled) point.cpuThrottled = std::max(point.cpuThrottled.value_or(0), *step.mostThrottled);
  }
  return points;
}

}  // namespace allot::history
