#include "aggregator/store/series/evidence.h"

#include <set>

#include "aggregator/store/records/kills.h"
#include "aggregator/store/series/scan.h"

namespace allot::history {
namespace {

constexpr int64_t kMaxKills = 20'000;

void addUse(const Series& series, const std::vector<Slice>& slices, Time from, Time until, UsageHistory& evidence) {
  for (const Slice& sum : sumBySteps(slices, 24h)) {
    const Usage usage = sum.usage();
    const bool throttled = static_cast<double>(sum[Column::Throttled]) >= 1000 * kThrottledShare;
    evidence.days[sum.time].add({sum.covered(), sum.cpus, sum.memories,
                                 amountOf(std::max(usage.cpuPeak, usage.cpu)).value_or(Amount()),
                                 amountOf(std::max(usage.memoryPeak, usage.memory)).value_or(Amount()),
                                 throttled ? unitOf<Amount>(sum.get(Column::CpuLimit)) : std::nullopt});
  }
  // A day's sum doesn't say when in the day its samples were.
  evidence.first = std::min(evidence.first, std::max({series.first, slices.front().time, from}));
  evidence.last = std::max(evidence.last, std::min(std::max(series.last, slices.back().time), until));
}

}  // namespace

struct EvidenceReader::OfNamespace {
  std::string ns;
  ByName<std::vector<Series>> series;  ///< By workload.
  ByName<std::vector<Kill>> kills;     ///< By pod.
};

ByName<UsageHistory> EvidenceReader::read(const std::vector<const Pod*>& pods) {
  const Pod& any = *pods.front();
  if (!loaded_ || loaded_->ns != any.ns) {
    loaded_ = std::make_shared<OfNamespace>(OfNamespace{any.ns});
    for (Series& series : findSeries(db_, {.level = Level::Container, .ns = any.ns}))
      loaded_->series[series.workload()].push_back(std::move(series));
    for (auto& stored : newestKills(
             db_, {.ns = any.ns, .kind = "oom-kill", .cause = "limit", .from = from_, .until = until_}, 0, kMaxKills))
      loaded_->kills[stored.kill.pod].push_back(std::move(stored.kill));
  }
  ByName<UsageHistory> byContainer;
  const std::vector<Series>& all = loaded_->series[any.owner.kind + "/" + any.owner.name];
  Scan(db_, from_, until_, 24h, Depth::Histograms)
      .read(all, [&](const Series& series, const std::vector<Slice>& slices) {
        addUse(series, slices, from_, until_, byContainer[series.container]);
      });

  std::set<std::string> names;
  for (const Pod* pod : pods) names.insert(pod->name);
  for (const Series& series : all) names.insert(series.pod);
  for (const std::string& name : names) {
    for (const Kill& kill : loaded_->kills[name]) {
      // Where the limit is not known, it needed more than the most that it was seen with.
      DailyUsage& day = byContainer[kill.container].days[floorTo(kill.time, 24h)];
      day.add({.killedAt = kill.scope == KillScope::Own && kill.limit ? amountOf(*kill.limit) : day.memoryPeak,
               .kills = 1});
    }
  }
  return byContainer;
}

}  // namespace allot::history
