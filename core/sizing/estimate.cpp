#include "core/sizing/estimate.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace allot {
namespace {

constexpr int64_t kBytesInMebibyte = 1 << 20;
constexpr Amount kMinCpuRequest(10);
constexpr Amount kMinMemoryRequest(16 * kBytesInMebibyte);
constexpr double kDailyCpuShare = 0.85;
constexpr double kHoursInDay = 24;

/// How a request follows from one figure for each day.
struct RequestRule {
  double halfLifeDays;
  double scale, exponent;  ///< The margin is `scale` × (`kLeastMargin` + variation ^ `exponent`).
};
constexpr RequestRule kCpuRule{.halfLifeDays = 99, .scale = 0.9, .exponent = 1};
constexpr RequestRule kMemoryRule{.halfLifeDays = 7, .scale = 1.05, .exponent = 0.75};
constexpr double kLeastMargin = 0.05;
/// A few days show little of how days differ. This is added for one day, and less for each more, up to a week.
constexpr double kMarginForOneDay = 0.15, kDaysThatSuffice = 7;
constexpr double kCpuLimitMargin = 0.25, kMemoryLimitMargin = 0.3;

struct DaysSummary {
  double mean = 0;
  double variation = 0;  ///< The standard deviation as a share of the mean.
  double margin = 0;
  double latest = 0;  ///< Of the last day that is at least half measured.

  double request() const { return std::max(mean * (1 + margin), latest); }
  Amount usual() const { return Amount(std::llround(mean)); }
};

template <class FigureOf>
DaysSummary summarizeDays(const UsageHistory& history, RequestRule rule, double caution, FigureOf figureOf) {
  Duration longest = 1ms;
  for (const auto& day : history.days) longest = std::max(longest, day.second.observed);
  DaysSummary summary;
  double weights = 0, sum = 0, squares = 0;
  for (const auto& [time, day] : history.days) {
    if (!day.hasSamples()) continue;
    const double measured = inSeconds(std::max<Duration>(day.observed, 1ms)) / inSeconds(longest);
    const double age = inSeconds(history.days.rbegin()->first - time) / inSeconds(24h);
    const double weight = measured * std::exp2(-age / rule.halfLifeDays), figure = approximately(figureOf(day));
    weights += weight;
    sum += weight * figure;
    squares += weight * figure * figure;
    if (measured >= 0.5) summary.latest = figure;
  }
  summary.mean = sum / weights;
  const double deviation = std::sqrt(std::max(squares / weights - summary.mean * summary.mean, 0.0));
  summary.variation = summary.mean > 0 ? deviation / summary.mean : 0;
  const double days = std::round(inSeconds(history.last - history.first) / inSeconds(1h)) / kHoursInDay;
  const double doubt = kMarginForOneDay * std::clamp((kDaysThatSuffice - days) / (kDaysThatSuffice - 1), 0.0, 1.0);
  summary.margin = caution * (rule.scale * (kLeastMargin + std::pow(summary.variation, rule.exponent)) + doubt);
  return summary;
}

std::string sentenceOnLimit(std::string_view resource, Amount steadyPeak, Amount startupPeak) {
  return fmt::format(" A limit must cover its peak of {}{}.", display(resource, std::max(steadyPeak, startupPeak)),
                     startupPeak > steadyPeak ? ", which came while it started" : "");
}

/// What came after the last day that is half measured can only have been higher in the end.
Amount peakOfLastDay(const UsageHistory& history) { return history.days.rbegin()->second.memoryPeak; }

}  // namespace

double cautionFor(Risk risk) { return std::array{1.0, 2.0, 0.5}.at(static_cast<size_t>(risk)); }

Amount roundedUp(std::string_view resource, double amount) {
  constexpr double kMaxAmount = 1e18, kRoundingError = 1e-6;
  const int64_t unit = resource == kCpu ? 1 : kBytesInMebibyte;
  const double units = std::min(amount, kMaxAmount) / static_cast<double>(unit);
  const double digits = std::floor(std::log10(std::max(units, 1.0))) + 1;
  const double step = std::pow(10.0, std::max(digits - 3, 0.0));
  return Amount(static_cast<int64_t>(std::ceil(units / step - kRoundingError) * step) * unit);
}

Estimate estimateCpu(const UsageHistory& history, double caution) {
  const DailyUsage total = history.total();
  const DaysSummary days = summarizeDays(history, kCpuRule, caution, [](const DailyUsage& day) {
    return day.cpu.exactQuantile(kDailyCpuShare, day.cpuPeak).value_or(Amount());
  });
  Estimate cpu{
      .request = std::max(roundedUp(kCpu, days.request()), kMinCpuRequest),
      .p95 = total.cpu.exactQuantile(0.95, total.cpuPeak).value_or(Amount()),
      .peak = std::max(total.cpuPeak, total.cpuStartupPeak),
      .lowerBound = total.throttledAt.has_value(),
      .why = fmt::format("For {} of a usual day it uses up to {}. Its days differ by {}, and the margin is {}.",
                         percent(kDailyCpuShare), display(kCpu, days.usual()), percent(days.variation),
                         percent(days.margin))};
  const double throttledAt = approximately(total.throttledAt.value_or(Amount()));
  // Where it mostly ran at its limit, its use says only what it was given, and not what it needed.
  if (total.throttledAt && approximately(cpu.p95) >= 0.8 * throttledAt) {
    cpu.request = std::max(cpu.request, roundedUp(kCpu, 1.5 * throttledAt));
    cpu.why = "It often ran at its limit, so it gets half as much again.";
  }
  cpu.limit = std::max({roundedUp(kCpu, approximately(cpu.peak) * (1 + caution * kCpuLimitMargin)),
                        roundedUp(kCpu, 2 * throttledAt), cpu.request});
  cpu.why += total.throttledAt ? " A limit must be twice the one that throttled it."
                               : sentenceOnLimit(kCpu, total.cpuPeak, total.cpuStartupPeak);
  return cpu;
}

Estimate estimateMemory(const UsageHistory& history, double caution) {
  const DailyUsage total = history.total();
  const DaysSummary days =
      summarizeDays(history, kMemoryRule, caution, [](const DailyUsage& day) { return day.memoryPeak; });
  const double request = std::max(days.request(), approximately(peakOfLastDay(history)));
  Estimate memory{.request = std::max(roundedUp(kMemory, request), kMinMemoryRequest),
                  .p95 = total.memory.exactQuantile(0.95, total.memoryPeak).value_or(Amount()),
                  .peak = std::max(total.memoryPeak, total.memoryStartupPeak),
                  .lowerBound = total.kills > 0,
                  .why = fmt::format("A usual day peaks at {}. Its days differ by {}, and the margin is {}.",
                                     display(kMemory, days.usual()), percent(days.variation), percent(days.margin))};
  memory.why += sentenceOnLimit(kMemory, total.memoryPeak, total.memoryStartupPeak);
  const double killedAt = approximately(total.killedAt.value_or(Amount()));
  if (const Amount afterKill = roundedUp(kMemory, 1.25 * killedAt); afterKill > memory.request) {
    memory.request = afterKill;
    memory.why =
        "It was killed at its limit, so it requests a quarter more than that, with a limit of half as much again.";
  }
  memory.limit = std::max({roundedUp(kMemory, approximately(memory.peak) * (1 + caution * kMemoryLimitMargin)),
                           roundedUp(kMemory, 1.5 * killedAt), memory.request});
  return memory;
}

}  // namespace allot
