#include "core/accounting/nodes.h"

#include <algorithm>

namespace allot {
namespace {

constexpr Figures kNothing{.requested = Amount(), .limits = Amount()};

void addSums(const NodePods::Sums& sums, NodeView& view) {
  ResourceSummary& summary = view.resources;
  view.pods = sums.pods;
  for (const auto& [name, amount] : sums.requests) summary.try_emplace(name, kNothing).first->second.requested = amount;
  for (const auto& [name, amount] : sums.limits) summary.try_emplace(name, kNothing).first->second.limits = amount;
  lookup(summary, kCpu)->unbounded = sums.cpuUnbounded;
  lookup(summary, kMemory)->unbounded = sums.memoryUnbounded;
}

void addNamespace(const Snapshot& snapshot, std::string_view ns, NodeView& view) {
  for (const Pod* pod : snapshot.podsOn(view.name)) {
    if (pod->finished() || pod->ns != ns) continue;
    ++view.pods;
    addRequests(view.resources, *pod->effective);
    addUsage(view.resources, usageOf(snapshot, *pod).usage);
  }
}

void accountNode(const Snapshot& snapshot, std::string_view ns, NodeView& view) {
  ResourceSummary& summary = view.resources = emptySummary();
  for (const auto& [name, amount] : view.node->state.capacity)
    summary.try_emplace(name, kNothing).first->second.capacity = amount;
  for (const auto& [name, amount] : view.node->allocatable)
    summary.try_emplace(name, kNothing).first->second.allocatable = amount;
  if (const NodePodsPtr* residents = lookup(snapshot.podIndex->byNode, view.name)) {
    ns.empty() ? addSums((*residents)->sums(), view) : addNamespace(snapshot, ns, view);
  }
  // What a node with a status doesn't list, it doesn't have: the scheduler takes that as 0.
  for (auto& [name, figures] : summary) {
    if (!figures.allocatable && !view.node->allocatable.empty()) figures.allocatable = Amount();
  }
  Figures& pods = summary[std::string(kPods)];
  pods.requested = pods.used = Amount(view.pods);
  pods.limits.reset();
}

/// Nothing is requested on a plain host, and nothing is set aside.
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
  group.pods += node.pods;
  if (node.source == UsageSource::None || node.source == UsageSource::Stale) ++group.unmeasured;
  addSummary(group.resources, node.resources);
}

}  // namespace

const Labels& NodeView::labels() const {
  static const Labels kNone;
  return node == nullptr ? kNone : node->labels;
}

NodeView nodeViewOf(const Snapshot& snapshot, const std::string& name, std::string_view ns) {
  const auto* observation = lookup(snapshot.observations, name);
  const MeasuredUsage use = usageOfNode(snapshot, name);
  NodeView view{.name = name,
                .node = snapshot.node(name),
                .observation = observation == nullptr ? nullptr : observation->get(),
                .source = use.source};
  view.stale = view.observation != nullptr && view.observation->staleAt(snapshot.time);
  view.node != nullptr ? accountNode(snapshot, ns, view) : accountHost(view);
  if (ns.empty()) addUsage(view.resources, use.usage);
  finalizeLimits(view.resources);
  return view;
}

std::vector<NodeView> nodesOf(const Snapshot& snapshot, std::string_view ns) {
  std::vector<NodeView> views;
  for (const auto& entry : snapshot.nodes()) views.push_back(nodeViewOf(snapshot, entry.first, ns));
  for (const auto& entry : snapshot.observations) {
    if (snapshot.node(entry.first) == nullptr && ns.empty()) views.push_back(nodeViewOf(snapshot, entry.first, ns));
  }
  if (views.size() > snapshot.nodes().size()) std::ranges::sort(views, {}, &NodeView::name);
  return views;
}

std::vector<NodeGroup> byLabel(const std::vector<NodeView>& nodes, std::string_view label) {
  std::map<std::optional<std::string>, NodeGroup> groups;
  for (const NodeView& node : nodes) {
    const std::string* value = lookup(node.labels(), label);
    addNode(groups[value == nullptr ? std::nullopt : std::optional(*value)], node);
  }
  std::vector<NodeGroup> all;
  for (auto& [name, group] : groups) {
    group.name = name;
    finalizeLimits(group.resources);
    all.push_back(std::move(group));
  }
  return all;
}

NodeGroup totalOf(const std::vector<NodeView>& nodes) {
  NodeGroup total{.name = "cluster", .resources = {{std::string(kCpu), {}}, {std::string(kMemory), {}}}};
  for (const NodeView& node : nodes) addNode(total, node);
  finalizeLimits(total.resources);
  return total;
}

ResourceSummary summaryOf(const CgroupReport& cgroup) {
  ResourceSummary summary{{std::string(kCpu), {.limits = amountOf(cgroup.enforced.cpuLimit)}},
                          {std::string(kMemory), {.limits = amountOf(cgroup.enforced.memoryLimit)}}};
  addUsage(summary, cgroup.usage);
  return summary;
}

}  // namespace allot
