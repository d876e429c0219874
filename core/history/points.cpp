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

/// So many steps of nodes are remembered from one batch of pods to the next.
constexpr size_t kMaxRememberedSteps = 1'000'000;

/// It matches the subject's series of any time.
SeriesFilter filterFor(const Question& question) {
  // A path may name a cgroup of any level.
  const auto level = question.level() == Level::Cgroup ? std::nullopt : std::optional(question.level());
  return {level, question.node, question.ns, question.workload, question.pod, question.container, question.cgroup};
}

/// The series that a question has in its range.
class MatchingSeries {
 public:
  MatchingSeries(const SeriesReader& reader, const Question& question) : reader_(reader), filter_(filterFor(question)) {
    filter_.from = question.from;
    filter_.until = question.until;
    // A sum over pods may have millions. Those are only looked at here, and read again when they are added up.
    if (question.sumsPods()) {
      reader.findSeriesInBatches(filter_, [&](std::vector<Series>& batch) { note(std::move(batch)); });
    } else if (std::vector<Series> all = reader.findSeries(filter_); !all.empty()) {
      note(std::move(all));
    }
  }

  bool empty() const { return batches_ == 0; }
  bool spanNodes() const { return nodes_.size() > 1; }
  const std::optional<Extent>& measured() const { return measured_; }
  /// Not for a sum over pods.
  const std::vector<Series>& all() const { return lastBatch_; }
  void forEachBatch(const std::function<void(const std::vector<Series>&)>& visit) const {
    if (batches_ > 1) return reader_.findSeriesInBatches(filter_, visit);
    visit(lastBatch_);
  }

 private:
  void note(std::vector<Series> batch) {
    ++batches_;
    nodes_.insert({batch.front().nodeId, batch.back().nodeId});
    if (const auto part = reader_.extentOf(batch, filter_.from, filter_.until)) {
      const Extent before = measured_.value_or(*part);
      measured_ = {std::min(before.first, part->first), std::max(before.last, part->last)};
    }
    lastBatch_ = std::move(batch);
  }

  const SeriesReader& reader_;
  SeriesFilter filter_;
  size_t batches_ = 0;
  std::set<int64_t> nodes_;  ///< The first and the last of each batch.
  std::optional<Extent> measured_;
  std::vector<Series> lastBatch_;
};

/// For how long each node reported in each step.
class ReportedTimes {
 public:
  ReportedTimes(const SeriesReader& reader, const ScanRange& range) : reader_(reader), range_(range) {}

  Duration of(const std::string& node, Time step) {
    if (!byNode_.contains(node)) load(node);
    const std::vector<Step>& steps = byNode_.at(node);
    const auto found = std::ranges::lower_bound(steps, step, {}, &Step::begins);
    return found != steps.end() && found->begins == step ? found->reported : 0s;
  }

 private:
  struct Step {
    Time begins;
    Duration reported;
  };

  void load(const std::string& node) {
    if (remembered_ > kMaxRememberedSteps) {
      byNode_.clear();
      remembered_ = 0;
    }
    std::vector<Step>& steps = byNode_[node];
    reader_.scan(reader_.findSeries({Level::Node, node}), range_, [&](const Series&, std::vector<Slice>& slices) {
      for (const Slice& sum : sumBySteps(slices, range_.step, false)) steps.push_back({sum.time, sum.covered()});
    });
    remembered_ += steps.size();
  }

  const SeriesReader& reader_;
  ScanRange range_;
  ByName<std::vector<Step>> byNode_;
  size_t remembered_ = 0;
};

Duration defaultStep(const Question& question, const std::optional<Extent>& measured, Duration finest, bool manyNodes) {
  if (!measured) return usualStep(question.until - question.from, 0s, kPointsWithoutUse);
  const Duration span = measured->last - measured->first;
  if (manyNodes) return usualStep(span, std::max(finest, question.reportInterval), kPointsOfManyNodes);
  return usualStep(span, finest, kPointsOfOneNode);
}

/// A pod counts for the share of a step's reports that it was in. So a pod and its replacement add up to one pod.
void addUseOfPods(const SeriesReader& reader, const MatchingSeries& pods, const ScanRange& range, StepTotals& totals) {
  ReportedTimes reportedTimes(reader, range);
  const auto addPod = [&](const Series& pod, std::vector<Slice>& slices) {
    for (const Slice& sum : sumBySteps(slices, range.step, false)) {
      const Duration reported = std::max(reportedTimes.of(pod.node, sum.time), sum.covered());
      totals.addUse(sum, inSeconds(sum.covered()) / inSeconds(reported), false);
    }
  };
  pods.forEachBatch([&](const std::vector<Series>& batch) { reader.scan(batch, range, addPod); });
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
    if (isPlainHost && !clusterNodes.empty()) return;  // A cluster's total leaves out the hosts beside it.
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

/// A pod's own cgroup doesn't count the periods in which a container's limit held that container back.
void addThrottlingOfContainers(const SeriesReader& reader, const Question& question, ScanRange range,
                               StepTotals& totals) {
  SeriesFilter filter = filterFor(question);
  filter.level = Level::Container;
  filter.from = question.from;
  filter.until = question.until;
  range.depth = Depth::Settings;
  reader.findSeriesInBatches(filter, [&](std::vector<Series>& batch) {
    reader.scan(batch, range, [&](const Series&, std::vector<Slice>& slices) {
      for (const Slice& sum : sumBySteps(slices, range.step, false)) totals.addThrottling(sum);
    });
  });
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

/// Over a whole namespace or cluster, a mean of stalls would say little, and cost much to read.
bool hasStalls(const Question& question) {
  return !question.pod.empty() || !question.workload.empty() || !question.cgroup.empty() ||
         (!question.node.empty() && question.ns.empty());
}

Depth depthNeeded(const Question& question, const MatchingSeries& series, size_t clusterNodes) {
  const bool mayHavePercentiles = !question.sumsPods() && (!series.spanNodes() || !question.pod.empty());
  if (mayHavePercentiles) return Depth::Histograms;
  const bool sumsPlainHosts = question.level() == Level::Node && clusterNodes == 0;
  return sumsPlainHosts || hasStalls(question) ? Depth::Settings : Depth::Use;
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
  const MatchingSeries series(reader, question);
  const std::optional<Extent>& measured = series.measured();
  const Resolution kept = reader.resolutionAt(measured ? measured->first : question.until);

  Answer answer{.step = question.step.value_or(defaultStep(question, measured, kept.step, series.spanNodes()))};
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

  StepTotals totals(question.from, question.until, answer.step, hasStalls(question));
  const FoundAllocations allocations = addAllocations(reader, question, totals);
  const ScanRange range{question.from, question.until, answer.step,
                        depthNeeded(question, series, allocations.nodes.size())};
  if (question.sumsPods()) {
    addUseOfPods(reader, series, range, totals);
  } else {
    addUseOfSubjects(reader, series.all(), question, range, allocations.nodes, totals);
  }
  if (question.level() == Level::Pod && hasStalls(question)) addThrottlingOfContainers(reader, question, range, totals);
  answer.named = !series.empty() || allocations.any || reader.hasSeries(filterFor(question));
  answer.points = totals.take(!measured || question.everyStep);
  return answer;
}

}  // namespace allot::history
