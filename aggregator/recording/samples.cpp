#include "aggregator/recording/samples.h"

#include <algorithm>
#include <cmath>

#include "aggregator/accounting/pods.h"

namespace allot {
namespace {

using history::SeriesKey;

struct Sample {
  Duration covered{};
  Usage usage;
};

/// One cgroup followed another within the interval, as when a container restarts.
void append(Sample& sample, const CgroupReport& next) {
  const double share =
      sample.covered + next.covered > 0s ? inSeconds(next.covered) / inSeconds(sample.covered + next.covered) : 1;
  const auto blend = [&](auto& mean, const auto& other) {
    if (mean && other) mean->value += std::llround(share * static_cast<double>((*other - *mean).value));
    if (!mean) mean = other;
  };
  blend(sample.usage.cpu, next.usage.cpu);
  blend(sample.usage.memory, next.usage.memory);
  sample.usage.cpuPeak = std::max(sample.usage.cpuPeak, next.usage.cpuPeak);
  sample.usage.memoryPeak = std::max(sample.usage.memoryPeak, next.usage.memoryPeak);
  sample.covered += next.covered;
}

/// Empty for a part of a pod that is no container of the user's.
std::optional<SeriesKey> keyFor(const std::string& node, const CgroupReport& cgroup, const Pod* pod) {
  if (pod == nullptr && cgroup.pod.empty()) {
    if (cgroup.kind == CgroupKind::Sandbox) return std::nullopt;
    return SeriesKey{.level = "cgroup", .node = node, .cgroup = cgroup.path};
  }
  SeriesKey key = pod == nullptr ? SeriesKey{"pod", node, cgroup.ns, cgroup.pod} : seriesOf(*pod);
  if (cgroup.kind == CgroupKind::Pod) return key;
  key.level = "container";
  key.container = cgroup.container;
  if (pod != nullptr && key.container.empty()) key.container = pod->containerWithId(cgroup.containerId);
  return key.container.empty() ? std::nullopt : std::optional(key);
}

}  // namespace

SeriesKey seriesOf(const Pod& pod, const std::string& container) {
  return {container.empty() ? "pod" : "container", pod.node, pod.ns, pod.name, container, "",
          pod.owner.kind + "/" + pod.owner.name};
}

void recordMeasurement(history::Database& db, const Snapshot& snapshot, const Report& report) {
  const Measurement& measurement = *report.measurement;
  ByName<const Pod*> pods;
  for (const Pod* pod : snapshot.podsOn(report.node)) pods[pod->cgroupUid] = pod;
  pods.erase("");
  const ByName<PodCgroups> grouped = groupByPod(measurement);

  std::map<SeriesKey, Sample> samples{{{"node", report.node}, {measurement.covered, measurement.usage}}};
  for (const CgroupReport& cgroup : measurement.cgroups) {
    const Pod* const* pod = lookup(pods, cgroup.podUid);
    const auto key = keyFor(report.node, cgroup, pod == nullptr ? nullptr : *pod);
    if (!key) continue;
    const bool livePod = key->level == "pod" && !cgroup.gone && !cgroup.podUid.empty();
    append(samples[*key],
           {.usage = livePod ? grouped.at(cgroup.podUid).usage() : cgroup.usage, .covered = cgroup.covered});
  }
  for (const auto& [key, sample] : samples)
    history::addSample(db, history::seriesId(db, key), report.time, sample.covered, sample.usage);
}

void recordClusterMetrics(history::Database& db, const Snapshot& snapshot) {
  const auto add = [&](const SeriesKey& key, const Usage& usage) {
    // A silent agent sends its backlog later, and the two must not be added up.
    if (!snapshot.observations.contains(key.node))
      history::addSample(db, history::seriesId(db, key), snapshot.metrics->time, 15s, usage);
  };
  for (const auto& [node, usage] : snapshot.metrics->nodes) add({"node", node}, usage);
  for (const PodPtr& pod : snapshot.inventory->pods) {
    const Use use = useOf(snapshot, *pod);
    if (use.source != UsageSource::MetricsApi) continue;
    add(seriesOf(*pod), use.usage);
    for (const auto& [container, usage] : snapshot.metrics->pods.at(pod->key())) add(seriesOf(*pod, container), usage);
  }
}

}  // namespace allot
