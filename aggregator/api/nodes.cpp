#include "core/accounting/nodes.h"

#include "aggregator/api/listing.h"
#include "core/model/notice_codes.h"

namespace allot::api {
namespace {

Call::Parts partsOf(const Call& call) {
  return call.text("namespace").empty() ? Call::Parts::Nodes : Call::Parts::Pods;
}

std::vector<NodeView> selectNodes(const Call& call, const Snapshot& snapshot) {
  const Selector selector = call.selector();
  const std::string name = call.text("node");
  const Search search(call);
  std::vector<NodeView> nodes = nodesOf(snapshot, call.text("namespace"));
  std::erase_if(nodes, [&](const NodeView& node) {
    return (!name.empty() && node.name != name) || !search.finds(node.name) || !matches(selector, node.labels());
  });
  return nodes;
}

Notices warningsFor(const Snapshot& snapshot, const std::vector<NodeView>& nodes) {
  Notices warnings = snapshot.notices;
  std::vector<std::string> stale;
  for (const NodeView& node : nodes) {
    if (node.stale) stale.push_back(node.name);
  }
  if (!stale.empty())
    warnings.push_back({notice::kAgentStale, ObjectRef{"Node", "", stale.front()},
                        fmt::format("stale: no recent report from the agent of {}{}", stale.front(),
                                    stale.size() > 1 ? " and " + counted(std::ssize(stale) - 1, "other") : "")});
  int64_t strays = 0;
  for (const auto& [node, pods] : snapshot.podIndex->byNode) {
    if (snapshot.node(node) == nullptr) strays += pods->sums().pods;
  }
  if (strays > 0)
    warnings.push_back({notice::kUnlistedNodes, std::nullopt,
                        fmt::format("left out: {} on nodes that are not listed", counted(strays, "pod"))});
  return warnings;
}

void writeNode(json::Writer& out, const NodeView& node) {
  out.field("name", node.name);
  out.field("kind", node.node == nullptr ? "host" : "node");
  out.field("labels", node.labels());
  out.field("ready", node.node == nullptr ? std::nullopt : node.node->ready);
  out.field("unschedulable", node.node != nullptr && node.node->unschedulable);
  out.field("pods", node.pods);
  out.field("stale", node.stale);
  writeSource(out, node.source);
  if (node.observation == nullptr) return out.key("agent").null();
  const Measurement& measured = node.observation->measurement();
  out.key("agent").object([&] {
    out.field("lastReport", node.observation->taken());
    out.field("hierarchy", measured.hierarchy);
    out.field("pressure", node.stale ? Pressure{} : measured.pressure);
    out.field("notices", measured.notices);
  });
}

void writeGroup(json::Writer& out, const NodeGroup& group) {
  out.field("name", group.name);
  out.field("nodes", group.nodes);
  out.field("pods", group.pods);
  out.field("unmeasured", group.unmeasured);
}

}  // namespace

http::Response getNodes(const Call& call) {
  const Snapshot snapshot = call.snapshotOfNodes(partsOf(call));
  std::vector<NodeView> nodes = selectNodes(call, snapshot);
  std::vector<NodeGroup> groups;
  std::vector<Row> rows;
  if (const std::string label = call.text("groupBy"); !label.empty()) {
    groups = byLabel(nodes, label);
    for (const NodeGroup& group : groups) {
      rows.push_back({group.name ? "=" + *group.name : "none", group.pods, group.resources,
                      [&group](json::Writer& out) { writeGroup(out, group); }});
    }
  } else {
    for (NodeView& node : nodes) {
      rows.push_back(
          {node.name, node.pods, std::move(node.resources), [&node](json::Writer& out) { writeNode(out, node); }});
    }
  }
  return listing(call, rows, Detail::Supply, warningsFor(snapshot, nodes));
}

http::Response getCluster(const Call& call) {
  const Snapshot snapshot = call.snapshot(partsOf(call));
  const std::vector<NodeView> nodes = selectNodes(call, snapshot);
  const NodeGroup total = totalOf(nodes);
  const std::string ns = call.text("namespace");
  int64_t pending = 0;
  Amounts waiting;
  for (const PodPtr& pod : snapshot.pods()) {
    if (!pod->node.empty() || pod->finished() || (!ns.empty() && pod->ns != ns)) continue;
    ++pending;
    for (const auto& [resource, amount] : pod->effective->requests) waiting[resource] += amount;
  }
  const auto writeOthers = [&](json::Writer& out) {
    writeGroup(out, total);
    out.field("pending", pending);
    out.field("pendingRequests", waiting);
  };
  return listing(call, {{"", total.pods, total.resources, writeOthers}}, Detail::Supply, warningsFor(snapshot, nodes));
}

http::Response getCgroups(const Call& call) {
  const Snapshot snapshot = call.snapshotOfNodes(Call::Parts::Cgroups);
  const std::vector<NodeView> nodes = selectNodes(call, snapshot);
  const std::string kind = call.choice("kind", {"service", "container", "pod", "sandbox", "kubepods", "other"}),
                    below = call.text("path");
  std::vector<Row> rows;
  for (const NodeView& node : nodes) {
    if (node.observation == nullptr || node.stale) continue;
    for (const CgroupReport& cgroup : node.observation->measurement().cgroups) {
      if (cgroup.gone || !cgroup.path.starts_with(below) || (!kind.empty() && nameOf(cgroup.kind) != kind)) continue;
      rows.push_back({node.name + " " + cgroup.path, 0, summaryOf(cgroup), [&node, &cgroup](json::Writer& out) {
                        out.field("node", node.name);
                        writeFields(out, cgroup);
                      }});
    }
  }
  Notices warnings = warningsFor(snapshot, nodes);
  if (snapshot.observations.empty())
    warnings.push_back({notice::kAgentMissing, std::nullopt, "cgroups come from allot-agent, and none has reported"});
  return listing(call, rows, Detail::Demand, warnings);
}

}  // namespace allot::api
