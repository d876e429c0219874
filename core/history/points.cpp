#include "core/history/points.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "core/model/notice_codes.h"
#include "shared/base/error.h"

namespace allot::history {
namespace {

constexpr std::array<Duration, 9> kRoundSteps{1s, 10s, 30s, 1min, 5min, 15min, 1h, 6h, 24h};
/// The most points of an answer to a question without a step.
constexpr int64_t kPointsOfOneNode = 4000, kPointsOfManyNodes = 1000, kPointsWithoutUse = 300;

std::vector<Series> seriesFor(const SeriesReader& reader, const Question& question) {
  // A path may name a cgroup of any level.
  const auto level = question.level() == Level::Cgroup ? std::nullopt : std::optional(question.level());
  return reader.findSeries(
      {level, question.node, question.ns, question.workload, question.pod, question.container, question.cgroup});
}

bool spansNodes(const std::vector<Series>& series) {
  return !series.empty() && series.front().nodeId != series.back().nodeId;
}

Duration defaultStep(const Question& question, const std::optional<Extent>& measured, Duration finest, bool manyNodes) {
  if (!measured) return usualStep(question.until - question.from, 0s, kPointsWithoutUse);
  const Duration span = measured->last - measured->first;
  if (manyNodes) return usualStep(span, std::max(finest, question.reportInterval), kPointsOfManyNodes);
  return usualStep(span, finest, kPointsOfOneNode);
}

/// A pod counts for the share of a step's reports that it was in. So a pod and its replacement add up to one pod.
void addUseOfPods(const SeriesReader& reader, const std::vector<Series>& pods, const ScanRange& range,
                  StepTotals& totals) {
  std::optional<int64_t> nodeId;
  std::vector<Slice> nodeSums;
  const auto loadNode = [&](const std::string& name) {
    nodeSums.clear();
    reader.scan(reader.findSeries({Level::Node, name}), range,
                [&](const Series&, std::vector<Slice>& slices) { nodeSums = sumBySteps(slices, range.step, false); });
  };
  reader.scan(pods, range, [&](const Series& pod, std::vector<Slice>& slices) {
    if (std::exchange(nodeId, pod.nodeId) != pod.nodeId) loadNode(pod.node);
    auto nodeSum = nodeSums.begin();
    for (const Slice& sum : sumBySteps(slices, range.step, false)) {
      while (nodeSum != nodeSums.end() && nodeSum->time < sum.time) ++nodeSum;
      const bool nodeReported = nodeSum != nodeSums.end() && nodeSum->time == sum.time;
      const Duration reported = std::max(nodeReported ? nodeSum->covered() : 0s, sum.covered());
      totals.addUse(sum, inSeconds(sum.covered()) / inSeconds(reported), false);
    }
  });
}

/// A subject is a node, a cgroup of a node, or a pod or container of one name. The series of one subject follow each
/// other in time, as the restarts of a container do. Those of different subjects add up.
void addUseOfSubjects(const SeriesReader& reader, const std::vector<Series>& all, const Question& question,
                      const ScanRange& range, const std::set<std::string>& clusterNodes, StepTotals& totals) {
  const auto subjectOf = [&](const Series& series) {
    return question.pod.empty() ? series.node : series.ns + "/" + series.container;
  };
  ByName<size_t> seriesCounts;
  for (const Series& series : all) ++seriesCounts[subjectOf(series)];
  const bool withPercentiles = seriesCounts.size() == 1;

  const auto addSubject = [&](const std::string& subject, const std::vector<Slice>& slices) {
    const bool isPlainHost = question.level() == Level::Node && !clusterNodes.contains(subject);
    for (const Slice& sum : sumBySteps(slices, range.step, withPercentiles)) {
      totals.addUse(sum, 1, withPercentiles);
      if (isPlainHost || question.level() == Level::Cgroup) totals.addKernelSettings(sum);
    }
  };
  ByName<std::vector<Slice>> joined;
  reader.scan(all, range, [&](const Series& series, std::vector<Slice>& slices) {
    const std::string subject = subjectOf(series);
    if (seriesCounts[subject] == 1) {
      addSubject(subject, slices);
    } else {
      joined[subject].insert(joined[subject].end(), slices.begin(), slices.end());
    }
  });
  for (auto& [subject, slices] : joined) {
    sortByTime(slices);
    addSubject(subject, slices);
  }
}

struct FoundAllocations {
  bool any = false;
  std::set<std::string> nodes;  ///< For a question about nodes: those that are Nodes of the cluster.
};

FoundAllocations addAllocations(const SeriesReader& reader, const Question& question, StepTotals& totals) {
  FoundAllocations found;
  if (question.level() == Level::Cgroup) return found;
  const AllocationFilter filter{.ofNodes = question.level() == Level::Node,
                                .node = question.node,
                                .ns = question.ns,
                                .workload = question.workload,
                                .pod = question.pod,
                                .from = question.from,
                                .until = question.until,
                                .container = question.container};
  const Time end = std::min(question.until, question.present + 1ms);
  reader.readAllocations(filter, [&](const AllocationInterval& interval) {
    const ResourceSummary& summary = interval.summaryOf(question.container);
    totals.addAllocation(summary, interval.since, interval.until, end);
    found.any = found.any || !summary.empty();
    if (filter.ofNodes) found.nodes.insert(interval.node);
  });
  return found;
}

Depth depthNeeded(const Question& question, const std::vector<Series>& series, size_t clusterNodes) {
  const bool mayHavePercentiles = !question.sumsPods() && (!spansNodes(series) || !question.pod.empty());
  if (mayHavePercentiles) return Depth::Histograms;
  const bool hasPlainHosts = question.level() == Level::Node && clusterNodes < series.size();
  return hasPlainHosts || question.level() == Level::Cgroup ? Depth::Settings : Depth::Use;
}

}  // namespace

Level Question::level() const {
  if (!cgroup.empty()) return Level::Cgroup;
  if (!container.empty()) return Level::Container;
  return ns.empty() && workload.empty() && pod.empty() ? Level::Node : Level::Pod;
}

Duration usualStep(Duration span, Duration least, int64_t points) {
  for (const Duration step : kRoundSteps) {
    if (step >= least && span / step <= points) return step;
  }
  const Duration day = kRoundSteps.back();
  return day * (span / day / points + 1);
}

void checkSteps(const Question& question) {
  const Duration span = question.until - question.from;
  if (question.step && span / *question.step > kMaxPoints) {
    refuse("the range has {} steps of {}, and the limit is {}: take a longer step", span / *question.step,
           formatDuration(*question.step), kMaxPoints);
  }
}

Answer readPoints(const SeriesReader& reader, Question question) {
  checkSteps(question);
  question.from = std::max(question.from, reader.keptFrom());
  question.until = std::max(storable(question.until), question.from + 1ms);
  const std::vector<Series> series = seriesFor(reader, question);
  const std::optional<Extent> measured = reader.extentOf(series, question.from, question.until);
  const Resolution kept = reader.resolutionAt(measured ? measured->first : question.until);

  Answer answer{.step = question.step.value_or(defaultStep(question, measured, kept.step, spansNodes(series)))};
  if (measured && !question.step) {
    // The step was chosen for the measured part of the range, so the answer is about that part alone.
    question.from = std::max(question.from, floorTo(measured->first, answer.step));
    question.until = std::min(question.until, floorTo(measured->last, answer.step) + answer.step);
  }
  if (measured && answer.step % kept.step != 0s) {
    answer.warnings.push_back({notice::kHistoryCoarse, std::nullopt,
                               fmt::format("use before {} is kept only in steps of {}", formatTime(kept.finerFrom),
                                           formatDuration(kept.step))});
  }

  StepTotals totals(question.from, question.until, answer.step);
  const FoundAllocations allocations = addAllocations(reader, question, totals);
  const ScanRange range{question.from, question.until, answer.step,
                        depthNeeded(question, series, allocations.nodes.size())};
  if (question.sumsPods()) {
    addUseOfPods(reader, series, range, totals);
  } else {
    addUseOfSubjects(reader, series, question, range, allocations.nodes, totals);
  }
  answer.named = !series.empty() || allocations.any;
  answer.points = totals.take(!measured);
  return answer;
}

}  // namespace allot::history
