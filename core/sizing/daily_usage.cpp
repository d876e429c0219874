#include "core/sizing/daily_usage.h"

#include <algorithm>

namespace allot {

void DailyUsage::add(const DailyUsage& other) {
  observed += other.observed;
  cpu.add(other.cpu);
  memory.add(other.memory);
  cpuPeak = std::max(cpuPeak, other.cpuPeak);
  memoryPeak = std::max(memoryPeak, other.memoryPeak);
  cpuStartupPeak = std::max(cpuStartupPeak, other.cpuStartupPeak);
  memoryStartupPeak = std::max(memoryStartupPeak, other.memoryStartupPeak);
  throttledAt = std::max(throttledAt, other.throttledAt);
  killedAt = std::max(killedAt, other.killedAt);
  kills += other.kills;
}

std::optional<Time> endOfStartup(Time first, Time last) {
  constexpr Duration kStartup = 5min, kShortestSteadyRun = 1h;
  if (last - first < kShortestSteadyRun) return std::nullopt;
  return floorTo(first, kStartup) + 2 * kStartup;
}

DailyUsage UsageHistory::total() const {
  DailyUsage sum;
  for (const auto& day : days) sum.add(day.second);
  return sum;
}

}  // namespace allot
