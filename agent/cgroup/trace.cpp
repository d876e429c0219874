#include "agent/cgroup/trace.h"

#include <algorithm>
#include <cmath>

namespace allot::cgroup {
namespace {

using std::chrono::nanoseconds;

using Tick = std::chrono::duration<int64_t, std::deci>;

constexpr int64_t kPage = 4096;
constexpr size_t kKeptSamples = 60;
constexpr size_t kMinSamplesForGrowth = 20;
constexpr double kMinRSquared = 0.9;  // R²
/// A shorter sample gives no peak, because one quota period more or less would distort it too much.
constexpr Duration kMinPeakSpan = 500ms;

Millicores rate(nanoseconds used, nanoseconds span) {
  return Millicores(std::llround(1000.0 * static_cast<double>(used.count()) / static_cast<double>(span.count())));
}

void addOncePerStep(std::vector<MemorySample>& samples, MemorySample sample, Duration step) {
  if (!samples.empty() && floorTo(samples.back().time, step) == floorTo(sample.time, step)) return;
  if (samples.size() == kKeptSamples) samples.erase(samples.begin());
  samples.push_back(sample);
}

}  // namespace

Moment Moment::now() { return {allot::now(), std::chrono::steady_clock::now().time_since_epoch()}; }

void Trace::add(const Sample& sample, Moment moment) {
  const nanoseconds elapsed = moment.steady - lastAt_.value_or(moment.steady);
  interval_.span += elapsed;
  // A counter that went back belongs to a new cgroup of the same name.
  if (sample.cpuTime && last_.cpuTime && *sample.cpuTime >= *last_.cpuTime && elapsed > 0s) {
    const nanoseconds used = *sample.cpuTime - *last_.cpuTime;
    interval_.cpuTime += used;
    interval_.cpuSpan += elapsed;
    if (elapsed >= kMinPeakSpan)
      interval_.peaks.cpuPeak = std::max(interval_.peaks.cpuPeak.get(), {rate(used, elapsed)});
  }
  if (sample.workingSet) {
    interval_.memorySum += *sample.workingSet;
    ++interval_.memorySamples;
    interval_.peaks.memoryPeak = std::max(interval_.peaks.memoryPeak.get(), sample.workingSet);
    remember({moment.wall, *sample.workingSet});
  }
  last_ = sample;
  lastAt_ = moment.steady;
}

void Trace::remember(MemorySample sample) {
  addOncePerStep(minute_, sample, 1s);
  addOncePerStep(halfHour_, sample, 30s);
}

void Trace::beginStalls(const Stalls& stalls, Moment moment) {
  stalls_ = stalls;
  stallsAt_ = moment.steady;
}

void Trace::closeInterval(const Stalls& stalls, Moment moment, CgroupReport& report) {
  const Interval sums = std::exchange(interval_, {});
  report.usage = sums.peaks;
  if (sums.cpuSpan > 0s) {
    report.usage.cpu = rate(sums.cpuTime, sums.cpuSpan);
    report.usage.cpuPeak = report.usage.highestCpu();
  }
  // Digits below a page or a tick are noise, which history would have to store.
  if (sums.memorySamples > 0) {
    const int64_t unit = sums.memorySum.value % kPage == 0 && sums.peaks.memoryPeak->value % kPage == 0 ? kPage : 1;
    report.usage.memory = Bytes((sums.memorySum.value / unit + sums.memorySamples / 2) / sums.memorySamples * unit);
  }
  report.covered =
      sums.span < kMinPeakSpan ? std::chrono::round<Duration>(sums.span) : std::chrono::round<Tick>(sums.span);
  if (last_.cpuTime) report.cpuSeconds = std::chrono::duration<double>(*last_.cpuTime).count();

  describeStalls(stalls_, stalls, moment.steady - stallsAt_, report);
  beginStalls(stalls, moment);

  report.memoryGrowth = steadyGrowth(halfHour_);
  if (!report.memoryGrowth) report.memoryGrowth = steadyGrowth(minute_);
}

std::optional<Growth> steadyGrowth(const std::vector<MemorySample>& samples) {
  if (samples.size() < kMinSamplesForGrowth) return std::nullopt;
  if (samples.back().used <= samples[samples.size() * 2 / 3].used) return std::nullopt;
  // This is a least-squares fit of the bytes used (y) to the seconds passed (x).
  double sumX = 0;
  double sumY = 0;
  double sumXX = 0;
  double sumXY = 0;
  double sumYY = 0;
  for (const auto& sample : samples) {
    const double x = inSeconds(sample.time - samples.front().time);
    const auto y = static_cast<double>((sample.used - samples.front().used).value);
    sumX += x;
    sumY += y;
    sumXX += x * x;
    sumXY += x * y;
    sumYY += y * y;
  }
  const auto n = static_cast<double>(samples.size());
  const double covariance = n * sumXY - sumX * sumY;
  const double spreadX = n * sumXX - sumX * sumX;
  const double spreadY = n * sumYY - sumY * sumY;
  const Duration window = samples.back().time - samples.front().time;
  if (window <= 0s || window > 1h) return std::nullopt;  // The clock was set meanwhile.
  if (covariance < spreadX) return std::nullopt;         // It rises by less than a byte a second.
  if (covariance * covariance < kMinRSquared * spreadX * spreadY) return std::nullopt;
  return Growth{Bytes(std::llround(covariance / spreadX)), window};
}

}  // namespace allot::cgroup
