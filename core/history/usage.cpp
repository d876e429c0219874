#include "core/history/usage.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace allot::history {
namespace {

using GroupName = std::optional<std::string>;

double inHours(Duration duration) { return inSeconds(duration) / 3600; }

/// Sorts pods into groups, and counts each pod once in each of its groups. `Named` is an interval or a series.
class Grouping {
 public:
  explicit Grouping(const UsageQuestion& question) : question_(question) {}

  /// Call it for all intervals before `groupOf`.
  void noteLabels(const AllocationInterval& interval) {
    KnownPod& pod = pods_[interval.ns + "/" + interval.pod];
    if (interval.since < pod.labelledAt) return;
    const std::string* value = lookup(interval.labels, question_.label);
    pod = {.labelledAt = interval.since,
           .selected = matches(question_.selector, interval.labels),
           .labelValue = value == nullptr ? std::nullopt : std::optional(*value)};
  }

  /// Null where the selector leaves the pod out.
  template <class Named>
  Consumption* groupOf(const Named& named) {
    const KnownPod unlabelled{.selected = matches(question_.selector, {})};
    KnownPod& pod = pods_.try_emplace(named.ns + "/" + named.pod, unlabelled).first->second;
    if (!pod.selected) return nullptr;
    Consumption& group = groups_[groupNameOf(named, pod)];
    if (std::ranges::count(pod.countedIn, &group) == 0) {
      pod.countedIn.push_back(&group);
      ++group.pods;
    }
    return &group;
  }

  /// A series has only the latest name of its pod's workload. Where the pod had another one throughout the range, its
  /// use belongs with its requests.
  Consumption* groupOfSeries(const Series& series) {
    if (question_.by != UsageQuestion::By::Workload || series.otherWorkload.empty()) return groupOf(series);
    const auto pod = pods_.find(series.ns + "/" + series.pod);
    if (pod != pods_.end() && pod->second.countedIn.size() == 1) return pod->second.countedIn.front();
    return groupOf(series);
  }

  std::map<GroupName, Consumption> take() { return std::move(groups_); }

 private:
  struct KnownPod {
    Time labelledAt = Time::min();
    bool selected = false;
    GroupName labelValue;
    std::vector<Consumption*> countedIn;
  };

  template <class Named>
  GroupName groupNameOf(const Named& named, const KnownPod& pod) const {
    using By = UsageQuestion::By;
    if (question_.by == By::Namespace) return named.ns;
    if (question_.by == By::Node) return named.node;
    if (question_.by == By::Label) return pod.labelValue;
    if (named.ownerKind.empty()) return fmt::format("{}/Pod/{}", named.ns, named.pod);
    return fmt::format("{}/{}/{}", named.ns, named.ownerKind, named.ownerName);
  }

  const UsageQuestion& question_;
  std::unordered_map<std::string, KnownPod> pods_;
  std::map<GroupName, Consumption> groups_;
};

void addRequested(Consumption& group, const ResourceSummary& pod, Duration held) {
  group.placed += held;
  for (const auto& [resource, figures] : pod)
    group.requested[resource] += static_cast<double>(figures.requested.value_or(Amount()).value) * inHours(held);
}

/// A container that is outside its pod's cgroup adds use, but no time.
void addUsed(Consumption& group, const std::vector<Slice>& slices, bool wholePod) {
  for (const Slice& slice : slices) {
    const double hours = inHours(slice.covered());
    if (wholePod) group.measured += slice.covered();
    if (const auto cpu = slice.get(Column::Cpu))
      group.used[std::string(kCpu)] += static_cast<double>(*cpu) / kCpuParts * hours;
    if (const auto memory = slice.get(Column::Memory))
      group.used[std::string(kMemory)] += static_cast<double>(*memory) * hours;
  }
}

}  // namespace

std::map<GroupName, Consumption> readUsage(const SeriesReader& reader, const UsageQuestion& question) {
  const Time from = question.from;
  const Time until = question.until;
  Grouping grouping(question);

  const AllocationFilter pods{.node = question.node, .ns = question.ns, .from = from, .until = until};
  if (!question.selector.empty() || !question.label.empty()) {
    AllocationFilter labels = pods;
    labels.content = AllocationFilter::Content::Labels;
    reader.readAllocations(labels, [&](const AllocationInterval& interval) { grouping.noteLabels(interval); });
  }
  reader.readAllocations(pods, [&](const AllocationInterval& interval) {
    if (interval.node.empty()) return;
    const Duration held = std::min(interval.until, until) - std::max(interval.since, from);
    if (Consumption* group = grouping.groupOf(interval)) addRequested(*group, interval.summaryOf(), held);
  });

  const auto addSeries = [&](const Series& series, const std::vector<Slice>& slices) {
    if (Consumption* group = grouping.groupOfSeries(series)) addUsed(*group, slices, series.level == Level::Pod);
  };
  const SeriesFilter measured{
      .level = Level::Pod, .node = question.node, .ns = question.ns, .from = from, .until = until};
  reader.findSeriesInBatches(measured, [&](const std::vector<Series>& batch) {
    reader.scan(batch, {from, until, 24h, Depth::Use}, addSeries);
  });
  return grouping.take();
}

}  // namespace allot::history
