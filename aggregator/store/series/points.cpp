#include "aggregator/store/series/points.h"

#include <set>

#include "aggregator/store/records/promises.h"
#include "aggregator/store/series/journal.h"
#include "aggregator/store/series/scan.h"
#include "core/model/notice_codes.h"
#include "shared/base/error.h"

namespace allot::history {
namespace {

constexpr std::array<Duration, 9> kSteps{1s, 10s, 30s, 1min, 5min, 15min, 1h, 6h, 24h};
constexpr int64_t kUsualPoints = 4000, kUsualPointsOfSums = 1000, kUsualPointsOfSpecs = 300;

using Extent = std::optional<std::pair<Time, Time>>;

/// About the part of the range in which these series have samples.
Extent extentOf(Database& db, const std::vector<Series>& all, const Question& q) {
  Extent found;
  const auto widen = [&](Time first, Time last) {
    found = found ? std::pair(std::min(found->first, first), std::max(found->second, last)) : std::pair(first, last);
  };
  for (size_t i = 0; i < all.size(); ++i) {
    const Series& it = all[i];
    if (it.first < q.until && it.last >= q.from) widen(std::max(it.first, q.from), std::min(it.last, q.until));
    if (i > 0 && it.nodeId == all[i - 1].nodeId) continue;
    if (const Extent unsealed = extentOfFrames(db, it.nodeId, q.from, q.until))
      widen(unsealed->first, unsealed->second);
  }
  return found;
}

/// So a pod and its replacement add up to one.
void addPods(Database& db, const Scan& scan, const std::vector<Series>& all, Duration step, Steps& steps) {
  int64_t node = 0;
  std::vector<Slice> whole;
  scan.read(all, [&](const Series& series, std::vector<Slice>& slices) {
    if (std::exchange(node, series.nodeId) != series.nodeId) {
      whole.clear();
      scan.read(findSeries(db, {Level::Node, series.node}),
                [&](const Series&, std::vector<Slice>& own) { whole = sumBySteps(own, step, false); });
    }
    auto ofNode = whole.begin();
    for (const Slice& sum : sumBySteps(slices, step, false)) {
      while (ofNode != whole.end() && ofNode->time < sum.time) ++ofNode;
      const Duration covered = ofNode != whole.end() && ofNode->time == sum.time ? ofNode->covered() : 0s;
      steps.addUse(sum, inSeconds(sum.covered()) / inSeconds(std::max(covered, sum.covered())), false);
    }
  });
}

/// The series of one thing follow each other, as a container's restarts do. Those of different things add up.
void addThings(const Scan& scan, const std::vector<Series>& all, const Question& q, Duration step,
               const std::set<std::string>& promisedNodes, Steps& steps) {
  const auto thingOf = [&](const Series& it) { return q.pod.empty() ? it.node : it.ns + "/" + it.container; };
  ByName<size_t> counts;
  for (const Series& series : all) ++counts[thingOf(series)];
  const bool alone = counts.size() == 1;
  const auto add = [&](const std::string& thing, const std::vector<Slice>& slices) {
    const bool unpromised = q.level() == Level::Cgroup || (q.level() == Level::Node && !promisedNodes.contains(thing));
    for (const Slice& sum : sumBySteps(slices, step, alone)) {
      steps.addUse(sum, 1, alone);
      if (unpromised) steps.addSettings(sum);
    }
  };
  ByName<std::vector<Slice>> gathered;
  scan.read(all, [&](const Series& series, std::vector<Slice>& slices) {
    const std::string thing = thingOf(series);
    if (counts[thing] == 1) return add(thing, slices);
    gathered[thing].insert(gathered[thing].end(), slices.begin(), slices.end());
  });
  for (auto& [thing, slices] : gathered) {
    sortByTime(slices);
    add(thing, slices);
  }
}

}  // namespace

Level Question::level() const {
  if (!cgroup.empty()) return Level::Cgroup;
  if (!container.empty()) return Level::Container;
  return ns.empty() && workload.empty() && pod.empty() ? Level::Node : Level::Pod;
}

Duration usualStep(Duration span, Duration least, int64_t points) {
  const auto* step =
      std::ranges::find_if(kSteps, [&](Duration each) { return each >= least && span / each <= points; });
  return step != kSteps.end() ? *step : kSteps.back() * (span / kSteps.back() / points + 1);
}

void checkSteps(const Question& question) {
  const Duration span = question.until - question.from;
  if (question.step && span / *question.step > kMaxPoints) {
    refuse("the range has {} steps of {}, and the limit is {}: take a longer step", span / *question.step,
           formatDuration(*question.step), kMaxPoints);
  }
}

Answer readPoints(Database& db, const Question& question) {
  checkSteps(question);
  const Horizons horizons = readHorizons(db);
  Question q = question;
  q.from = std::max(q.from, horizons[kHours]);
  q.until = std::max(storable(q.until), q.from + 1ms);
  const Level level = q.level();
  const std::vector<Series> all = findSeries(db, {level == Level::Cgroup ? std::nullopt : std::optional(level), q.node,
                                                  q.ns, q.workload, q.pod, q.container, q.cgroup});
  const bool manyNodes = !all.empty() && all.front().nodeId != all.back().nodeId;
  const Extent measured = extentOf(db, all, q);
  const Duration finest = Scan(db, q.from, q.from, 1ms, Depth::Use).resolutionAt(measured ? measured->first : q.until);

  Answer answer{.named = !all.empty()};
  answer.step = q.step.value_or(measured ? usualStep(measured->second - measured->first,
                                                     std::max(finest, manyNodes ? q.reportInterval : 0s),
                                                     manyNodes ? kUsualPointsOfSums : kUsualPoints)
                                         : usualStep(q.until - q.from, 0s, kUsualPointsOfSpecs));
  if (measured && !q.step) {
    q.from = std::max(q.from, floorTo(measured->first, answer.step));
    q.until = std::min(q.until, floorTo(measured->second, answer.step) + answer.step);
  }
  if (measured && answer.step % finest != 0s) {
    answer.warnings.push_back(
        {notice::kHistoryCoarse, std::nullopt,
         fmt::format("use before {} is kept only in steps of {}",
                     formatTime(horizons[finest == kTiers[kHours].step ? kFiveMinutes : kSamples]),
                     formatDuration(finest))});
  }

  Steps steps(q.from, q.until, answer.step);
  std::set<std::string> promisedNodes;
  const Time end = std::min(q.until, q.present + 1ms);
  if (level != Level::Cgroup) {
    readPromises(db, {level == Level::Node, q.node, q.ns, q.workload, q.pod, q.from, q.until}, [&](const Promise& it) {
      const ResourceSummary figures = parseFigures(it.figures, q.container);
      steps.addPromise(figures, it.since, it.until, end);
      answer.named = answer.named || !figures.empty();
      if (level == Level::Node) promisedNodes.insert(it.node);
    });
  }
  const bool hasHosts = level == Level::Cgroup || (level == Level::Node && promisedNodes.size() < all.size());
  const Depth depth = !q.sumsPods() && (!manyNodes || !q.pod.empty()) ? Depth::Histograms
                      : hasHosts                                      ? Depth::Settings
                                                                      : Depth::Use;
  const Scan scan(db, q.from, q.until, answer.step, depth);
  q.sumsPods() ? addPods(db, scan, all, answer.step, steps)
               : addThings(scan, all, q, answer.step, promisedNodes, steps);
  answer.points = steps.take(!measured);
  return answer;
}

}  // namespace allot::history
