#include "core/history/slice.h"

#include <cmath>
#include <utility>

namespace allot::history {
namespace {

constexpr std::array kMeans{
    Column::Cpu,        Column::Memory,  Column::Throttled,  Column::CpuPressure, Column::MemoryPressure,
    Column::IoPressure, Column::CpuFull, Column::MemoryFull, Column::IoFull,      Column::ThrottledTime,
    Column::CpuWaiting, Column::Swap,    Column::IoRead,     Column::IoWrite,     Column::LimitHits,
    Column::Refaults};
constexpr int64_t kPage = 4096;

/// A sample has no histogram of its own, and counts as its one value.
void addToHistogram(Histogram& total, const Histogram& part, Amount mean) {
  if (part.counts().empty()) {
    total.add(mean);
  } else {
    total.add(part);
  }
}

}  // namespace

Usage Slice::usage() const {
  const auto parts = get(Column::Cpu);
  return {parts ? std::optional(Millicores((*parts + kCpuParts / 2) / kCpuParts)) : std::nullopt,
          unitOf<Millicores>(get(Column::CpuPeak)), unitOf<Bytes>(get(Column::Memory)),
          unitOf<Bytes>(get(Column::MemoryPeak))};
}

Slice sampleOf(Time time, Duration covered, const Usage& usage) {
  Slice sample;
  sample.time = time;
  sample.set(Column::Covered, std::max<int64_t>(covered.count(), 1));
  if (usage.cpu) sample.set(Column::Cpu, std::min(usage.cpu->value, kLargestValue) * kCpuParts);
  sample.set(Column::CpuPeak, usage.cpuPeak.get());
  sample.set(Column::Memory, usage.memory.get());
  sample.set(Column::MemoryPeak, usage.memoryPeak.get());
  return sample;
}

void SliceSum::add(const Slice& slice) {
  const int64_t covered = std::max<int64_t>(sum_[Column::Covered], 0) + slice.covered().count();
  for (size_t i = 0; i < kColumns; ++i) sum_.values[i] = std::max(sum_.values[i], slice.values[i]);
  sum_.set(Column::Covered, covered);
  const auto weight = static_cast<double>(slice.covered().count());
  for (size_t i = 0; i < kMeans.size(); ++i) {
    if (slice[kMeans[i]] < 0) continue;
    weighted_[i] += weight * static_cast<double>(slice[kMeans[i]]);
    weights_[i] += weight;
  }
  if (!withHistograms_) return;
  const Usage usage = slice.usage();
  if (usage.cpu) addToHistogram(sum_.cpus, slice.cpus, amountOf(*usage.cpu));
  if (usage.memory) addToHistogram(sum_.memories, slice.memories, amountOf(*usage.memory));
}

Slice SliceSum::take(Time time) {
  sum_.time = time;
  // The kernel counts memory in pages, and a mean that keeps to them takes 12 bits less.
  const bool inPages = sum_[Column::Memory] % kPage == 0 && sum_[Column::MemoryPeak] % kPage == 0;
  for (size_t i = 0; i < kMeans.size(); ++i) {
    const int64_t unit = kMeans[i] == Column::Memory && inPages ? kPage : 1;
    if (weights_[i] > 0) sum_[kMeans[i]] = unit * std::llround(weighted_[i] / weights_[i] / static_cast<double>(unit));
    // That the limit was reached at all says what the cause of a stall was.
    if (kMeans[i] == Column::LimitHits && weighted_[i] > 0) sum_[kMeans[i]] = std::max<int64_t>(sum_[kMeans[i]], 1);
  }
  weighted_ = weights_ = {};
  return std::exchange(sum_, {});
}

void sortByTime(std::vector<Slice>& slices) {
  if (!std::ranges::is_sorted(slices, {}, &Slice::time)) std::ranges::stable_sort(slices, {}, &Slice::time);
}

std::vector<Slice> sumBySteps(const std::vector<Slice>& slices, Duration step, bool withHistograms) {
  std::vector<Slice> sums;
  SliceSum sum(withHistograms);
  for (auto at = slices.begin(); at != slices.end();) {
    const Time begins = floorTo(at->time, step);
    for (; at != slices.end() && at->time < begins + step; ++at) sum.add(*at);
    sums.push_back(sum.take(begins));
  }
  return sums;
}

}  // namespace allot::history
