#include "core/accounting/pods.h"

namespace allot {
namespace {

/// metrics.k8s.io is asked every 15 seconds. An answer that is older than this no longer says what is used.
constexpr Duration kMaxMetricsAge = 1min;

const ClusterMetrics* freshMetrics(const Snapshot& snapshot) {
  return snapshot.time - snapshot.metrics->time < kMaxMetricsAge ? snapshot.metrics.get() : nullptr;
}

/// What metrics.k8s.io says of the pod's containers. Null where it says nothing, or where the node's agent reports.
const ByName<Usage>* containerMetrics(const Snapshot& snapshot, const Pod& pod) {
  const ClusterMetrics* metrics = freshMetrics(snapshot);
  if (metrics == nullptr || pod.finished() || snapshot.freshObservation(pod.node) != nullptr) return nullptr;
  return lookup(metrics->pods, pod.key());
}

MeasuredUsage unknownUsage(const Snapshot& snapshot, std::string_view node) {
  const bool agentIsStale = snapshot.observations.contains(node) && snapshot.freshObservation(node) == nullptr;
  return {.source = agentIsStale ? UsageSource::Stale : UsageSource::None};
}

void addPod(const Snapshot& snapshot, const Pod& pod, PodGroup& group) {
  const Usage usage = usageOf(snapshot, pod).usage;
  ++group.pods;
  if (pod.node.empty()) {
    ++group.pending;
  } else if (!usage.memory) {
    ++group.unmeasured;
  } else {
    for (const std::string_view resource : {kCpu, kMemory})
      group.measuredRequests[std::string(resource)] += amountIn(pod.effective->requests, resource);
  }
  addRequests(group.resources, *pod.effective);
  addUsage(group.resources, usage);
}

enum class GroupBy { Namespace, Workload };

std::vector<PodGroup> groupPods(const Snapshot& snapshot, const std::vector<const Pod*>& pods, GroupBy by) {
  ByName<PodGroup> groupsByKey;
  for (const Pod* pod : pods) {
    if (pod->finished()) continue;
    PodGroup& group =
        groupsByKey[by == GroupBy::Workload ? pod->ns + "/" + pod->owner.kind + "/" + pod->owner.name : pod->ns];
    if (group.pods == 0) {
      group.ns = pod->ns;
      if (by == GroupBy::Workload) group.owner = pod->owner;
    }
    addPod(snapshot, *pod, group);
  }
  std::vector<PodGroup> groups;
  groups.reserve(groupsByKey.size());
  for (auto& [key, group] : groupsByKey) {
    finalizeLimits(group.resources);
    groups.push_back(std::move(group));
  }
  return groups;
}

ResourceSummary requestsAndLimitsOf(const Pod& pod, const Container& container) {
  ResourceSummary summary = emptySummary();
  addRequests(summary, {.requests = container.requests, .limits = container.limits});
  for (const auto resource : {kCpu, kMemory}) {
    Figures& figures = figuresOf(summary, resource);
    figures.unbounded = isUnbounded(*pod.effective, container, resource) ? 1 : 0;
    // The container has no limit of its own, even where a limit at pod level bounds it.
    if (figures.limits == Amount()) figures.limits.reset();
  }
  finalizeLimits(summary);
  return summary;
}

}  // namespace

MeasuredUsage usageOf(const Snapshot& snapshot, const Pod& pod) {
  if (const PodCgroups* cgroups = snapshot.cgroupsOf(pod)) return {cgroups->usage(), UsageSource::Agent};
  const ByName<Usage>* containers = containerMetrics(snapshot, pod);
  if (containers == nullptr) return unknownUsage(snapshot, pod.node);
  Usage total;
  for (const auto& entry : *containers) addUsage(total, entry.second);
  return {total, UsageSource::MetricsApi};
}

MeasuredUsage usageOfNode(const Snapshot& snapshot, std::string_view node) {
  if (const Observation* observation = snapshot.freshObservation(node)) {
    return {observation->measurement().usage, UsageSource::Agent};
  }
  const ClusterMetrics* metrics = freshMetrics(snapshot);
  const Usage* usage = metrics == nullptr ? nullptr : lookup(metrics->nodes, node);
  if (usage == nullptr) return unknownUsage(snapshot, node);
  return {*usage, UsageSource::MetricsApi};
}

bool runsInSandbox(const Snapshot& snapshot, const Pod& pod) {
  const Observation* observation = snapshot.freshObservation(pod.node);
  return observation != nullptr && observation->runsInSandbox(pod);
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
  const ByName<Usage>* metrics = containerMetrics(snapshot, pod);
  std::vector<ContainerView> views;
  for (const Container& container : pod.effective->containers) {
    ContainerView view{.container = &container,
                       .status = pod.statusOf(container.name),
                       .cgroup = cgroups == nullptr ? nullptr : cgroups->find(pod, container.name),
                       .resources = requestsAndLimitsOf(pod, container)};
    const Usage* fromMetrics = metrics == nullptr ? nullptr : lookup(*metrics, container.name);
    if (view.cgroup != nullptr) addUsage(view.resources, view.cgroup->usage);
    if (fromMetrics != nullptr) addUsage(view.resources, *fromMetrics);
    views.push_back(std::move(view));
  }
  return views;
}

std::vector<PodGroup> byNamespace(const Snapshot& snapshot, const std::vector<const Pod*>& pods) {
  return groupPods(snapshot, pods, GroupBy::Namespace);
}

std::vector<PodGroup> byWorkload(const Snapshot& snapshot, const std::vector<const Pod*>& pods) {
  return groupPods(snapshot, pods, GroupBy::Workload);
}

}  // namespace allot
