#include "core/contention/slow.h"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "core/history/measurements.h"
#include "core/model/notice_codes.h"

namespace allot {
namespace {

using history::Level;
using history::Series;
using history::Slice;

constexpr int64_t kMaxSteps = 400;
constexpr double kLeastLoss = 0.02, kLeastBlame = 0.02;
constexpr size_t kMaxNeighbours = 10, kMaxNodesToRead = 50;

std::string_view resourceOf(Cause cause) {
  return cause == Cause::Neighbours ? kCpu : cause == Cause::NodeMemory ? kMemory : "";
}

/// Sums, each weighted by the time that was lost.
struct Tally {
  struct OfNeighbour {
    double blame = 0, used = 0, weight = 0;
    std::optional<Amount> request;
  };

  Slowdown slowdown{.first = Time::max(), .last = Time::min()};
  double seconds = 0, waitingShare = 0, cpuUsed = 0;
  ByName<OfNeighbour> neighbours;
};

/// One node's steps, with all its cgroups.
struct NodeHistory {
  std::map<Time, Measurement> steps;
  ByName<std::vector<history::AllocationInterval>> allocations;  ///< By NAMESPACE/NAME

  std::optional<Amount> requestOf(const CgroupReport& cgroup, std::string_view resource, Time time) const {
    const auto* intervals = lookup(allocations, fmt::format("{}/{}", cgroup.ns.view(), cgroup.pod.view()));
    if (intervals == nullptr || resource.empty()) return std::nullopt;
    const auto held = std::ranges::find_if(*intervals, [&](const auto& it) { return it.until > time; });
    const Figures* figures =
        lookup((held == intervals->end() ? intervals->back() : *held).summaryOf(cgroup.container), resource);
    return figures == nullptr ? Amount() : figures->requested.value_or(Amount());
  }
};

class Investigation {
 public:
  Investigation(const history::SeriesReader& reader, const history::Question& question)
      : reader_(reader), question_(question), range_{std::max(question.from, reader.keptFrom()), question.until} {
    range_.step = history::usualStep(range_.until - range_.from,
                                     std::max<Duration>(reader.resolutionAt(range_.from).step, 1s), kMaxSteps);
    range_.depth = history::Depth::Settings;
  }

  SlowAnswer run() {
    ByName<std::set<std::string>> pathsByNode;
    ByName<double> waitedByNode;
    reader_.scan(victims(), range_, [&](const Series& series, const std::vector<Slice>& slices) {
      pathsByNode[series.node].insert(series.cgroup);
      for (const Slice& slice : slices) {
        const CgroupReport cgroup = history::cgroupOf(series, slice);
        measured_[nameOfVictim(cgroup)] += slice.covered();
        waitedByNode[series.node] += showsLoss(cgroup, kLeastLoss) ? inSeconds(slice.covered()) : 0;
      }
    });
    std::vector<std::pair<double, std::string>> nodes;
    for (const auto& [node, waited] : waitedByNode) nodes.emplace_back(waited, node);
    std::ranges::sort(nodes, std::greater());
    if (nodes.size() > kMaxNodesToRead && nodes[kMaxNodesToRead].first > 0) {
      answer_.notices.push_back(
          {notice::kTruncated, std::nullopt,
           fmt::format("only the {} nodes on which it waited longest are counted", kMaxNodesToRead)});
    }
    nodes.resize(std::min(nodes.size(), kMaxNodesToRead));
    for (const auto& entry : nodes) investigate(readNode(entry.second), pathsByNode.at(entry.second));
    return finish();
  }

 private:
  static std::string nameOfVictim(const CgroupReport& cgroup) {
    return !cgroup.container.empty() ? cgroup.container.string() : cgroup.pod.empty() ? cgroup.path.string() : "";
  }

  /// Containers, or whole pods where those run in a sandbox.
  std::vector<Series> victims() const {
    history::SeriesFilter filter{std::nullopt,        question_.node,   question_.ns, question_.workload, question_.pod,
                                 question_.container, question_.cgroup, range_.from,  range_.until};
    for (const Level level : {Level::Container, Level::Pod}) {
      if (question_.cgroup.empty()) filter.level = level;
      std::vector<Series> found = reader_.findSeries(filter);
      std::erase_if(found, [](const Series& it) { return it.cgroup.empty(); });
      if (!found.empty()) return found;
    }
    return {};
  }

  NodeHistory readNode(const std::string& name) const {
    NodeHistory node;
    std::map<Time, std::vector<CgroupReport>> cgroups;
    const std::vector<Series> all = reader_.findSeries({.node = name, .from = range_.from, .until = range_.until});
    reader_.scan(all, range_, [&](const Series& series, const std::vector<Slice>& slices) {
      for (const Slice& sum : history::sumBySteps(slices, range_.step, false)) {
        if (series.level == Level::Node) node.steps[sum.time] = history::measurementOf(sum);
        if (!series.cgroup.empty()) cgroups[sum.time].push_back(history::cgroupOf(series, sum));
      }
    });
    for (auto& [time, measurement] : node.steps) measurement.cgroups = std::move(cgroups[time]);
    reader_.readAllocations(
        {.node = name,
         .from = range_.from,
         .until = range_.until,
         .content = history::AllocationFilter::Content::Everything},
        [&](const history::AllocationInterval& it) { node.allocations[it.ns + "/" + it.pod].push_back(it); });
    for (auto& entry : node.allocations) std::ranges::sort(entry.second, {}, &history::AllocationInterval::since);
    return node;
  }

  void investigate(const NodeHistory& node, const std::set<std::string>& paths) {
    for (const auto& [time, measurement] : node.steps) {
      for (const CgroupReport& victim : measurement.cgroups) {
        if (!paths.contains(victim.path.string())) continue;
        const Loss loss = lossOf(measurement, victim);
        for (const Cause cause : kCauses) {
          const Loss::Part& part = loss[cause];
          (part.share ? known_ : unknown_)[cause] += victim.covered;
          if (part.share >= kLeastLoss || part.suspected) add(node, time, victim, cause, part);
        }
      }
    }
  }

  void add(const NodeHistory& node, Time time, const CgroupReport& victim, Cause cause, const Loss::Part& part) {
    const Measurement& measurement = node.steps.at(time);
    Tally& tally = tallies_[{nameOfVictim(victim), cause, part.suspected}];
    const double seconds = part.share.value_or(1) * inSeconds(victim.covered);
    tally.seconds += seconds;
    tally.waitingShare += seconds * part.share.value_or(0);
    tally.cpuUsed += seconds * takenBy(victim, Cause::Neighbours);
    Slowdown& it = tally.slowdown;
    it.first = std::min(it.first, std::max(time, range_.from));
    it.memoryPeak = std::max(it.memoryPeak, victim.usage.memoryPeak.value_or(Bytes()));
    if (const Time end = std::min(time + range_.step, range_.until); end >= it.last) {
      it.last = end;
      it.nodeCpu = measurement.cpuCapacity;
      it.cpuLimit = victim.enforced.cpuLimit;
      it.memoryLimit = victim.enforced.memoryLimit;
      it.isPod = !victim.pod.empty();
      if (const auto request = node.requestOf(victim, kCpu, time)) it.cpuRequest = Millicores(request->value);
    }
    for (const Rival& rival : rivalsFor(measurement, victim, cause)) {
      const auto request =
          rival.cgroup == nullptr ? std::nullopt : node.requestOf(*rival.cgroup, resourceOf(cause), time);
      // Memory that is requested is the pod's by right. A core goes to whoever is running.
      const double excess = cause == Cause::NodeMemory
                                ? rival.amount - static_cast<double>(request.value_or(Amount()).value)
                                : rival.amount;
      Tally::OfNeighbour& neighbour = tally.neighbours[rival.name()];
      neighbour.blame += seconds * std::max(excess, 0.0);
      neighbour.used += seconds * rival.amount;
      neighbour.weight += seconds;
      neighbour.request = request;
    }
  }

  static std::vector<Neighbour> neighboursIn(const Tally& tally) {
    double total = 0;
    for (const auto& entry : tally.neighbours) total += entry.second.blame;
    std::vector<Neighbour> all;
    for (const auto& [name, it] : tally.neighbours) {
      if (it.blame > kLeastBlame * total) all.push_back({name, it.blame / total, it.used / it.weight, it.request});
    }
    std::ranges::stable_sort(all, std::greater(), &Neighbour::share);
    all.resize(std::min(all.size(), kMaxNeighbours));
    return all;
  }

  SlowAnswer finish() {
    for (auto& [key, tally] : tallies_) {
      Slowdown& it = tally.slowdown;
      std::tie(it.container, it.cause, std::ignore) = key;
      it.isMeasured = !std::get<bool>(key);
      it.lost = fromSeconds(tally.seconds);
      it.measured = std::max(measured_[it.container], it.lost);
      it.waitingShare = tally.waitingShare / tally.seconds;
      it.cpuUsed = Millicores(std::llround(tally.cpuUsed / tally.seconds));
      it.neighbours = neighboursIn(tally);
      if (it.lost >= 500ms) answer_.slowdowns.push_back(std::move(it));
    }
    std::ranges::stable_sort(answer_.slowdowns, std::greater(),
                             [](const Slowdown& it) { return std::pair(it.isMeasured, it.lost); });
    for (const auto& entry : measured_) answer_.measured = std::max(answer_.measured, entry.second);
    for (const Cause cause : kCauses) {
      // A cgroup's first and last report have no counters to compare.
      if (measured_.empty() || unknown_[cause] > known_[cause] / 4) answer_.unknown.push_back(cause);
    }
    return std::move(answer_);
  }

  const history::SeriesReader& reader_;
  const history::Question& question_;
  history::ScanRange range_;
  ByName<Duration> measured_;
  std::map<Cause, Duration> known_, unknown_;
  std::map<std::tuple<std::string, Cause, bool>, Tally> tallies_;
  SlowAnswer answer_;
};

}  // namespace

SlowAnswer explainSlowness(const history::SeriesReader& reader, const history::Question& question) {
  return Investigation(reader, question).run();
}

}  // namespace allot
