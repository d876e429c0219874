#include "core/history/usage_history.h"

#include <algorithm>
#include <utility>

namespace allot::history {
namespace {

/// A container's last sample may lie a little before its kill.
constexpr Duration kSampleBeforeKill = 1h;

std::string workloadOf(const SizingSubject& subject) { return subject.owner.kind + "/" + subject.owner.name; }

DailyUsage dayOf(const Slice& sum) {
  const Usage usage = sum.usage();
  const bool throttled = static_cast<double>(sum[Column::Throttled]) >= 1000 * kThrottledShare;
  return {.observed = sum.covered(),
          .cpu = sum.cpus,
          .memory = sum.memories,
          .cpuPeak = amountOf(usage.highestCpu()).value_or(Amount()),
          .memoryPeak = amountOf(usage.highestMemory()).value_or(Amount()),
          .throttledAt = throttled ? unitOf<Amount>(sum.get(Column::CpuLimit)) : std::nullopt};
}

void addUse(const UsageHistory& part, UsageHistory& history) {
  for (const auto& [time, day] : part.days) history.days[time].add(day);
  history.first = std::min(history.first, part.first);
  history.last = std::max(history.last, part.last);
}

/// `steady` is what came after the start-up. A higher peak than it has was part of that.
void setStartupApart(DailyUsage& day, const DailyUsage& steady) {
  if (day.cpuPeak > steady.cpuPeak) day.cpuStartupPeak = std::exchange(day.cpuPeak, steady.cpuPeak);
  if (day.memoryPeak > steady.memoryPeak) day.memoryStartupPeak = std::exchange(day.memoryPeak, steady.memoryPeak);
  day.cpu = steady.cpu;
  day.memory = steady.memory;
}

void addKill(const Kill& kill, UsageHistory& history) {
  DailyUsage& day = history.days[floorTo(kill.time, 24h)];
  // Where the container's own limit is not known, it needed more than the most that it was seen with.
  const bool limitIsKnown = kill.scope == KillScope::Own && kill.limit;
  day.add(
      {.killedAt = limitIsKnown ? amountOf(*kill.limit) : std::max(day.memoryPeak, day.memoryStartupPeak), .kills = 1});
}

}  // namespace

void UsageHistoryReader::expect(const SizingSubject& subject) { expected_[subject.ns].insert(workloadOf(subject)); }

UsageHistory UsageHistoryReader::historyOf(const Series& series, const std::vector<Slice>& slices) const {
  // Release 0.1.0 stored zeros for the containers in a sandbox. No process runs without memory.
  if (std::ranges::all_of(slices, [](const Slice& slice) { return slice.usage().memory.get() == Bytes(); })) return {};
  // A day's sum doesn't say when in the day its samples were taken, but the series does.
  UsageHistory history{.first = std::max({series.first, slices.front().time, from_}),
                       .last = std::min(std::max(series.last, slices.back().time), until_)};
  for (const Slice& sum : sumBySteps(slices, 24h)) history.days[sum.time] = dayOf(sum);

  const std::optional<Time> steadyFrom = endOfStartup(history.first, history.last);
  if (!steadyFrom || series.first < from_) return history;
  std::map<Time, DailyUsage> steady;
  reader_.scan({&series, 1}, {*steadyFrom, std::min(floorTo(*steadyFrom, 24h) + 24h, until_), 24h, Depth::Histograms},
               [&](const Series& /*same*/, const std::vector<Slice>& rest) {
                 for (const Slice& sum : sumBySteps(rest, 24h)) steady[sum.time] = dayOf(sum);
               });
  for (auto& [time, day] : history.days) {
    if (time <= *steadyFrom) setStartupApart(day, steady[time]);
  }
  return history;
}

void UsageHistoryReader::load(const std::string& ns) {
  loadedNamespace_ = ns;
  loaded_.clear();
  for (const std::string& workload : std::exchange(expected_[ns], {})) loaded_.try_emplace(workload);
  killsByPod_.clear();
  for (Kill& kill : reader_.killsAtLimit(ns, from_, until_)) killsByPod_[kill.pod].push_back(std::move(kill));
  const SeriesFilter containers{.level = Level::Container,
                                .ns = ns,
                                .workload = loaded_.size() == 1 ? loaded_.begin()->first : "",
                                .from = from_ - kSampleBeforeKill,
                                .until = until_ + kSampleBeforeKill};
  reader_.findSeriesInBatches(containers, [&](std::vector<Series>& batch) { addBatch(batch); });
}

void UsageHistoryReader::addBatch(std::vector<Series>& batch) {
  const auto workloadsOf = [&](const Series& series) {
    std::vector<Loaded*> workloads;
    for (const std::string& name : {series.workload(), series.otherWorkload}) {
      if (Loaded* workload = lookup(loaded_, name)) workloads.push_back(workload);
    }
    return workloads;
  };
  std::erase_if(batch, [&](const Series& series) { return workloadsOf(series).empty(); });
  for (const Series& series : batch) {
    if (!killsByPod_.contains(series.pod)) continue;
    for (Loaded* workload : workloadsOf(series)) workload->killedPods.insert(series.pod);
  }
  reader_.scan(batch, {from_, until_, 24h, Depth::Histograms},
               [&](const Series& series, const std::vector<Slice>& slices) {
                 const UsageHistory part = historyOf(series, slices);
                 for (Loaded* workload : workloadsOf(series)) addUse(part, workload->byContainer[series.container]);
               });
}

ByName<UsageHistory> UsageHistoryReader::read(const SizingSubject& subject) {
  if (loadedNamespace_ != subject.ns || !loaded_.contains(workloadOf(subject))) {
    expect(subject);
    load(subject.ns);
  }
  Loaded workload = std::move(loaded_.extract(workloadOf(subject)).mapped());
  for (const Pod* pod : subject.pods) workload.killedPods.insert(pod->name);
  for (const std::string& name : workload.killedPods) {
    const std::vector<Kill>* kills = lookup(killsByPod_, name);
    if (kills == nullptr) continue;
    for (const Kill& kill : *kills) addKill(kill, workload.byContainer[kill.container]);
  }
  return std::move(workload.byContainer);
}

}  // namespace allot::history
