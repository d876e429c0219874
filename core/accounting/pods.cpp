#include "core/accounting/pods.h"

namespace allot {
namespace {

/// metrics.k8s.io is asked every 15 seconds; what it said long ago is no longer use.
const ClusterMetrics* freshMetrics(const Snapshot& snapshot) {
  return snapshot.time - snapshot.metrics->time < 1min ? snapshot.metrics.get() : nullptr;
}

const ByName<Usage>* metricsOf(const Snapshot& snapshot, const Pod& pod) {
  const ClusterMetrics* metrics = freshMetrics(snapshot);
  const bool applies = metrics != nullptr && !pod.finished() && snapshot.freshObservation(pod.node) == nullptr;
  return applies ? lookup(metrics->pods, pod.key()) : nullptr;
}

UsageSource silence(const Snapshot& snapshot, std::string_view node) {
  const bool stale = snapshot.observations.contains(node) && snapshot.freshObservation(node) == nullptr;
  return stale ? UsageSource::Stale : UsageSource::None;
}

std::vector<PodGroup> group(const Snapshot& snapshot, const std::vector<const Pod*>& pods, bool byOwner) {
  ByName<PodGroup> groups;
  for (const Pod* pod : pods) {
    if (pod->finished()) continue;
    PodGroup& group = groups[byOwner ? pod->ns + "/" + pod->owner.kind + "/" + pod->owner.name : pod->ns];
    if (group.pods++ == 0) {
      group.ns = pod->ns;
      if (byOwner) group.owner = pod->owner;
    }
    const MeasuredUsage use = usageOf(snapshot, *pod);
    if (pod->node.empty()) ++group.pending;
    if (!pod->node.empty() && !use.usage.memory) ++group.unmeasured;
    addRequests(group.resources, *pod->effective);
    addUsage(group.resources, use.usage);
  }
  std::vector<PodGroup> all;
  for (auto& entry : groups) finalizeLimits(all.emplace_back(std::move(entry.second)).resources);
  return all;
}

}  // namespace

MeasuredUsage usageOf(const Snapshot& snapshot, const Pod& pod) {
  if (const PodCgroups* cgroups = snapshot.cgroupsOf(pod)) return {cgroups->usage(), UsageSource::Agent};
  const ByName<Usage>* containers = metricsOf(snapshot, pod);
  if (containers == nullptr) return {{}, silence(snapshot, pod.node)};
  MeasuredUsage use{{}, UsageSource::MetricsApi};
  for (const auto& entry : *containers) addUsage(use.usage, entry.second);
  return use;
}

MeasuredUsage usageOfNode(const Snapshot& snapshot, std::string_view node) {
  if (const Observation* observation = snapshot.freshObservation(node))
    return {observation->measurement().usage, UsageSource::Agent};
  const ClusterMetrics* metrics = freshMetrics(snapshot);
  const Usage* usage = metrics == nullptr ? nullptr : lookup(metrics->nodes, node);
  return usage == nullptr ? MeasuredUsage{{}, silence(snapshot, node)} : MeasuredUsage{*usage, UsageSource::MetricsApi};
}

ResourceSummary summaryOf(const Pod& pod, const Usage& usage) {
  ResourceSummary summary = emptySummary();
  addRequests(summary, *pod.effective);
  addUsage(summary, usage);
  finalizeLimits(summary);
  return summary;
}

std::vector<ContainerView> containersOf(const Snapshot& snapshot, const Pod& pod) {
  const PodCgroups* cgroups = snapshot.cgroupsOf(pod);
  const ByName<Usage>* metrics = metricsOf(snapshot, pod);
  std::vector<ContainerView> views;
  for (const Container& container : pod.effective->containers) {
    ContainerView view{&container, pod.statusOf(container.name),
                       cgroups == nullptr ? nullptr : cgroups->find(pod, container.name), emptySummary()};
    addRequests(view.resources, {.requests = container.requests, .limits = container.limits});
    for (const auto resource : {kCpu, kMemory}) {
      Figures& figures = *lookup(view.resources, resource);
      figures.unbounded = isUnbounded(*pod.effective, container, resource) ? 1 : 0;
      if (figures.limits == Amount()) figures.limits.reset();
    }
    if (view.cgroup != nullptr) addUsage(view.resources, view.cgroup->usage);
    if (const Usage* usage = metrics == nullptr ? nullptr : lookup(*metrics, container.name))
      addUsage(view.resources, *usage);
    finalizeLimits(view.resources);
    views.push_back(std::move(view));
  }
  return views;
}

std::vector<PodGroup> byNamespace(const Snapshot& snapshot, const std::vector<const Pod*>& pods) {
  return group(snapshot, pods, false);
}
std::vector<PodGroup> byWorkload(const Snapshot& snapshot, const std::vector<const Pod*>& pods) {
  return group(snapshot, pods, true);
}

}  // namespace allot
