#include "core/history/usage_history.h"

#include <algorithm>
#include <set>

namespace allot::history {
namespace {

DailyUsage dayOf(const Slice& sum) {
  const Usage usage = sum.usage();
  const bool throttled = static_cast<double>(sum[Column::Throttled]) >= 1000 * kThrottledShare;
  return {.observed = sum.covered(),
          .cpu = sum.cpus,
          .memory = sum.memories,
          .cpuPeak = amountOf(std::max(usage.cpuPeak, usage.cpu)).value_or(Amount()),
          .memoryPeak = amountOf(std::max(usage.memoryPeak, usage.memory)).value_or(Amount()),
          .throttledAt = throttled ? unitOf<Amount>(sum.get(Column::CpuLimit)) : std::nullopt};
}

void addUse(const Series& series, const std::vector<Slice>& slices, Time from, Time until, UsageHistory& history) {
  for (const Slice& sum : sumBySteps(slices, 24h)) history.days[sum.time].add(dayOf(sum));
  // A day's sum doesn't say when in the day its samples were taken, but the series does.
  history.first = std::min(history.first, std::max({series.first, slices.front().time, from}));
  history.last = std::max(history.last, std::min(std::max(series.last, slices.back().time), until));
}

void addKill(const Kill& kill, UsageHistory& history) {
  DailyUsage& day = history.days[floorTo(kill.time, 24h)];
  // Where the container's own limit is not known, it needed more than the most that it was seen with.
  const bool limitIsKnown = kill.scope == KillScope::Own && kill.limit;
  day.add({.killedAt = limitIsKnown ? amountOf(*kill.limit) : day.memoryPeak, .kills = 1});
}

}  // namespace

void UsageHistoryReader::load(const std::string& ns) {
  loadedNamespace_ = ns;
  seriesByWorkload_.clear();
  killsByPod_.clear();
  for (Series& series : reader_.findSeries({.level = Level::Container, .ns = ns}))
    seriesByWorkload_[series.workload()].push_back(std::move(series));
  for (Kill& kill : reader_.killsAtLimit(ns, from_, until_)) killsByPod_[kill.pod].push_back(std::move(kill));
}

ByName<UsageHistory> UsageHistoryReader::read(const std::vector<const Pod*>& pods) {
  const Pod& anyPod = *pods.front();
  if (loadedNamespace_ != anyPod.ns) load(anyPod.ns);

  ByName<UsageHistory> byContainer;
  const std::vector<Series>& containers = seriesByWorkload_[anyPod.owner.kind + "/" + anyPod.owner.name];
  reader_.scan(containers, {from_, until_, 24h, Depth::Histograms},
               [&](const Series& series, const std::vector<Slice>& slices) {
                 addUse(series, slices, from_, until_, byContainer[series.container]);
               });

  std::set<std::string> podNames;
  for (const Pod* pod : pods) podNames.insert(pod->name);
  for (const Series& series : containers) podNames.insert(series.pod);
  for (const std::string& name : podNames) {
    for (const Kill& kill : killsByPod_[name]) addKill(kill, byContainer[kill.container]);
  }
  return byContainer;
}

}  // namespace allot::history
