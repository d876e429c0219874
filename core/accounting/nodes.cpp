#include "core/accounting/nodes.h"

#include <algorithm>

namespace allot {
namespace {

void addAllPods(const NodePods::Sums& sums, NodeView& view) {
  view.pods = sums.pods;
  for (const auto& [name, amount] : sums.requests) figuresOf(view.resources, name).requested = amount;
  for (const auto& [name, amount] : sums.limits) figuresOf(view.resources, name).limits = amount;
  figuresOf(view.resources, kCpu).unbounded = sums.cpuUnbounded;
  figuresOf(view.resources, kMemory).unbounded = sums.memoryUnbounded;
}

void addPodsOfNamespace(const Snapshot& snapshot, std::string_view ns, NodeView& view) {
  for (const Pod* pod : snapshot.podsOn(view.name)) {
    if (pod->finished() || pod->ns != ns) continue;
    ++view.pods;
    addRequests(view.resources, *pod->effective);
    addUsage(view.resources, usageOf(snapshot, *pod).usage);
  }
}

void accountNode(const Snapshot& snapshot, std::string_view ns, NodeView& view) {
  view.resources = emptySummary();
  for (const auto& [name, amount] : view.node->state.capacity) figuresOf(view.resources, name).capacity = amount;
  for (const auto& [name, amount] : view.node->allocatable) figuresOf(view.resources, name).allocatable = amount;
  if (!ns.empty()) {
    addPodsOfNamespace(snapshot, ns, view);
  } else if (const NodePodsPtr* pods = lookup(snapshot.podIndex->byNode, view.name)) {
    addAllPods((*pods)->sums(), view);
  }
  // The scheduler takes a resource that a node's status doesn't list as 0. A node without a status says nothing.
  const bool hasStatus = !view.node->allocatable.empty();
  for (auto& [name, figures] : view.resources) {
    if (hasStatus && !figures.allocatable) figures.allocatable = Amount();
  }
  Figures& pods = figuresOf(view.resources, kPods);
  pods.requested = Amount(view.pods);
  pods.used = Amount(view.pods);
  pods.limits.reset();
}

/// A plain host has no requests, and reserves nothing for the system. Its limits are those that the agent finds.
void accountHost(NodeView& view) {
  const Measurement& measured = view.observation->measurement();
  const auto figures = [](auto capacity, const auto& limits) {
    return Figures{.capacity = amountOf(capacity),
                   .allocatable = amountOf(capacity),
                   .limits = amountOf(limits.total),
                   .unbounded = limits.unbounded};
  };
  view.resources[std::string(kCpu)] = figures(measured.cpuCapacity, measured.cpuLimits);
  view.resources[std::string(kMemory)] = figures(measured.memoryCapacity, measured.memoryLimits);
}

void addNode(NodeGroup& group, const NodeView& node) {
  ++group.nodes;
  group.ofPlainHosts = node.isPlainHost();
  group.pods += node.pods;
  if (node.source == UsageSource::None || node.source == UsageSource::Stale) ++group.unmeasured;
  addSummary(group.resources, node.resources);
}

NodeGroup emptyTotal(std::string name) {
  return {.name = std::move(name), .resources = {{std::string(kCpu), {}}, {std::string(kMemory), {}}}};
}

}  // namespace

const Labels& NodeView::labels() const {
  static const Labels kNone;
  return node == nullptr ? kNone : node->labels;
}

NodeView nodeViewOf(const Snapshot& snapshot, const std::string& name, std::string_view ns) {
  const auto* observation = lookup(snapshot.observations, name);
  const MeasuredUsage measured = usageOfNode(snapshot, name);
  NodeView view{.name = name,
                .node = snapshot.node(name),
                .observation = observation == nullptr ? nullptr : observation->get(),
                .source = measured.source};
  view.stale = view.observation != nullptr && view.observation->staleAt(snapshot.time);
  if (view.isPlainHost()) {
    accountHost(view);
  } else {
    accountNode(snapshot, ns, view);
  }
  if (ns.empty()) addUsage(view.resources, measured.usage);
  finalizeLimits(view.resources);
  return view;
}

std::vector<NodeView> nodesOf(const Snapshot& snapshot, std::string_view ns) {
  std::vector<NodeView> views;
  for (const auto& entry : snapshot.nodes()) views.push_back(nodeViewOf(snapshot, entry.first, ns));
  for (const auto& entry : snapshot.observations) {
    if (snapshot.node(entry.first) == nullptr && ns.empty()) views.push_back(nodeViewOf(snapshot, entry.first, ns));
  }
  const bool hasPlainHosts = views.size() > snapshot.nodes().size();
  if (hasPlainHosts) std::ranges::sort(views, {}, &NodeView::name);
  return views;
}

std::vector<NodeGroup> byLabel(const std::vector<NodeView>& nodes, std::string_view label) {
  std::map<std::optional<std::string>, NodeGroup> groups;
  NodeGroup hosts;
  for (const NodeView& node : nodes) {
    const std::string* value = lookup(node.labels(), label);
    addNode(node.isPlainHost() ? hosts : groups[value == nullptr ? std::nullopt : std::optional(*value)], node);
  }
  std::vector<NodeGroup> all;
  for (auto& [name, group] : groups) {
    group.name = name;
    finalizeLimits(group.resources);
    all.push_back(std::move(group));
  }
  finalizeLimits(hosts.resources);
  if (hosts.nodes > 0) all.push_back(std::move(hosts));
  return all;
}

NodeGroup totalOf(const std::vector<NodeView>& nodes) {
  NodeGroup total = emptyTotal("cluster");
  for (const NodeView& node : nodes) addNode(total, node);
  finalizeLimits(total.resources);
  return total;
}

ClusterTotal clusterTotalOf(const Snapshot& snapshot, const std::vector<NodeView>& nodes) {
  const bool hasCluster = snapshot.origin == Origin::Cluster || !snapshot.nodes().empty();
  NodeGroup total = emptyTotal("cluster");
  NodeGroup hosts = emptyTotal("hosts");
  for (const NodeView& node : nodes) addNode(hasCluster && node.isPlainHost() ? hosts : total, node);
  finalizeLimits(total.resources);
  finalizeLimits(hosts.resources);
  return {std::move(total), hosts.nodes > 0 ? std::optional(std::move(hosts)) : std::nullopt};
}

ResourceSummary summaryOf(const CgroupReport& cgroup) {
  ResourceSummary summary{{std::string(kCpu), {.limits = amountOf(cgroup.enforced.cpuLimit.get())}},
                          {std::string(kMemory), {.limits = amountOf(cgroup.enforced.memoryLimit.get())}}};
  addUsage(summary, cgroup.usage);
  return summary;
}

}  // namespace allot
