#include "aggregator/store/series/steps.h"

#include <cmath>

namespace allot::history {
namespace {

constexpr std::array kResources{kCpu, kMemory};
constexpr std::array kAmounts{&Figures::allocatable, &Figures::requested, &Figures::limits};

/// A bucket's middle may lie past what was really seen.
Percentiles percentilesOf(const Histogram& histogram, Amount mean, std::optional<Amount> peak) {
  const auto at = [&](double share) {
    return histogram.counts().size() <= 1 ? mean
                                          : std::min(*histogram.quantile(share), peak.value_or(Amount(INT64_MAX)));
  };
  return {at(0.5), at(0.95), at(0.99)};
}

}  // namespace

Steps::Steps(Time from, Time until, Duration step)
    : from_(from), step_(step), uses_((until - 1ms - floorTo(from, step)) / step + 1) {}

size_t Steps::indexOf(Time time) const {
  return std::clamp<int64_t>((time - floorTo(from_, step_)) / step_, 0, std::ssize(uses_) - 1);
}

void Steps::addUse(const Slice& sum, double share, bool withPercentiles) {
  Use& use = uses_[indexOf(sum.time)];
  for (size_t i = 0; i < 2; ++i) {
    const auto mean = sum.get(i == 0 ? Column::Cpu : Column::Memory);
    const auto peak = unitOf<Amount>(sum.get(i == 0 ? Column::CpuPeak : Column::MemoryPeak));
    addKnown(use.peaks.at(i), peak);
    if (!mean) continue;
    const double value = static_cast<double>(*mean) / (i == 0 ? double{kCpuParts} : 1.0);
    use.means.at(i) = use.means.at(i).value_or(0) + value * share;
    if (withPercentiles)
      use.percentiles[std::string(kResources.at(i))] =
          percentilesOf(i == 0 ? sum.cpus : sum.memories, Amount(std::llround(value)), peak);
  }
}

void Steps::addSettings(const Slice& sum) {
  const auto figures = [&](Column capacity, Column limit, Column unbounded) {
    return Figures{.allocatable = unitOf<Amount>(sum.get(capacity)),
                   .limits = unitOf<Amount>(sum.get(limit)),
                   .unbounded = sum.get(unbounded).value_or(0)};
  };
  addToSteps({{std::string(kCpu), figures(Column::CpuCapacity, Column::CpuLimit, Column::CpuUnbounded)},
              {std::string(kMemory), figures(Column::MemoryCapacity, Column::MemoryLimit, Column::MemoryUnbounded)}},
             indexOf(sum.time), indexOf(sum.time) + 1);
}

void Steps::addPromise(const ResourceSummary& promise, Time since, Time until, Time end) {
  if (since < end && until > from_)
    addToSteps(promise, indexOf(since), until >= end ? indexOf(end - 1ms) + 1 : indexOf(until));
}

void Steps::addToSteps(const ResourceSummary& ledger, size_t first, size_t end) {
  for (const auto& [resource, figures] : ledger) {
    auto& changes = changes_.try_emplace(resource, uses_.size() + 1).first->second;
    for (size_t i = 0; i < 4; ++i) {
      const auto amount = i < kAmounts.size() ? figures.*kAmounts.at(i) : Amount(figures.unbounded);
      if (!amount) continue;
      changes[first].amounts.at(i) += amount->value;
      changes[end].amounts.at(i) -= amount->value;
      ++changes[first].parts.at(i);
      --changes[end].parts.at(i);
    }
  }
}

std::vector<Point> Steps::take(bool everyStep) {
  std::vector<Point> points;
  for (size_t index = 0; index < uses_.size(); ++index) {
    Use& use = uses_[index];
    Point point{
        std::max(floorTo(from_, step_) + step_ * static_cast<int64_t>(index), from_), {}, std::move(use.percentiles)};
    const bool measured = use.means[0] || use.means[1];
    for (auto& [resource, changes] : changes_) {
      const Change& sum = changes[index];
      for (size_t i = 0; i < 4; ++i) {
        changes[index + 1].amounts.at(i) += sum.amounts.at(i);
        changes[index + 1].parts.at(i) += sum.parts.at(i);
        if (sum.parts.at(i) == 0 || !(measured || everyStep)) continue;
        const Amount amount(static_cast<int64_t>(std::min<__int128>(sum.amounts.at(i), INT64_MAX)));
        Figures& figures = point.resources[resource];
        if (i < kAmounts.size()) figures.*kAmounts.at(i) = amount;
        if (i == kAmounts.size()) figures.unbounded = amount.value;
      }
    }
    for (size_t i = 0; measured && i < 2; ++i) {
      Figures& figures = point.resources[std::string(kResources.at(i))];
      if (const auto mean = use.means.at(i)) figures.used = Amount(std::llround(std::min(*mean, 9e18)));
      figures.peak = use.peaks.at(i);
    }
    finalizeLimits(point.resources);
    if (!point.resources.empty()) points.push_back(std::move(point));
  }
  return points;
}

}  // namespace allot::history
