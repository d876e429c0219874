#include "core/accounting/nodes.h"

#include "aggregator/api/service.h"
#include "aggregator/api/views/headroom.h"
#include "aggregator/api/views/listing.h"
#include "aggregator/api/views/routes.h"
#include "core/model/notice_codes.h"

namespace allot::api {
namespace {

using Parts = history::UsageScope::Parts;

/// What the routes of this file share.
struct NodeRequest : Request {
  using Request::Request;
  Selector selector = given.selector();
  std::string node = given.text("node");
  std::optional<Time> at = given.at();
};

struct ClusterRequest : NodeRequest {
  using NodeRequest::NodeRequest;
  std::string ns = given.text("namespace");  ///< Only this namespace's pods are added up.

  bool hasTrends() const { return !at && node.empty(); }
  history::UsageScope wantedUsage() const {
    return {.parts = ns.empty() ? Parts::Nodes : Parts::Pods, .node = node, .ns = ns};
  }
};

struct NodesRequest : ClusterRequest {
  using ClusterRequest::ClusterRequest;
  std::string groupBy = given.text("groupBy");
  Search search{given.text("search")};
  Paging paging{given};
};

struct CgroupsRequest : NodeRequest {
  using NodeRequest::NodeRequest;
  std::string kind = given.choice("kind", {"service", "container", "pod", "sandbox", "kubepods", "other"});
  std::string pathPrefix = given.text("path");
  Search search{given.text("search")};
  bool withStale = given.flag("stale");
  Paging paging{given};
};

bool selectsNode(const NodeRequest& request, const Search& search, std::string_view name, const Labels& labels) {
  if (!request.node.empty() && name != request.node) return false;
  return search.finds(name) && matches(request.selector, labels);
}

std::vector<NodeView> selectNodes(std::vector<NodeView> nodes, const NodeRequest& request,
                                  const Search& search = Search()) {
  std::erase_if(nodes, [&](const NodeView& node) { return !selectsNode(request, search, node.name, node.labels()); });
  return nodes;
}

void addStaleAgents(const std::vector<std::string>& stale, Notices& notices) {
  if (stale.empty()) return;
  notices.push_back({notice::kAgentStale, ObjectRef{"Node", "", stale.front()},
                     "stale: no recent report from the agent of " + firstAndOthers(stale)});
}

void addPodsOnUnlistedNodes(const Snapshot& snapshot, Notices& notices) {
  int64_t count = 0;
  for (const auto& [node, pods] : snapshot.podIndex->byNode) {
    if (snapshot.node(node) == nullptr) count += pods->sums().pods;
  }
  if (count == 0) return;
  notices.push_back({notice::kUnlistedNodes, std::nullopt,
                     fmt::format("left out: {} on nodes that are not listed", counted(count, "pod"))});
}

Notices noticesFor(const Snapshot& snapshot, const std::vector<std::string>& staleNodes) {
  Notices notices = snapshot.notices;
  addStaleAgents(staleNodes, notices);
  addPodsOnUnlistedNodes(snapshot, notices);
  return notices;
}

Notices noticesFor(const Snapshot& snapshot, const std::vector<NodeView>& nodes) {
  std::vector<std::string> stale;
  for (const NodeView& node : nodes) {
    if (node.stale) stale.push_back(node.name);
  }
  return noticesFor(snapshot, stale);
}

void writeNode(json::Writer& out, const NodeView& node) {
  out.field("name", node.name);
  out.field("kind", node.node == nullptr ? "host" : "node");
  out.field("labels", node.labels());
  out.field("ready", node.node == nullptr ? std::nullopt : node.node->ready);
  out.field("unschedulable", node.node != nullptr && node.node->unschedulable);
  out.field("pods", node.pods);
  out.field("stale", node.stale);
  writeUsedSource(out, node.source);
  if (node.observation == nullptr) return out.key("agent").null();
  const Measurement& measured = node.observation->measurement();
  out.key("agent").object([&] {
    out.field("lastReport", node.observation->taken());
    out.field("hierarchy", measured.hierarchy);
    out.field("pressure", node.stale ? Pressure{} : measured.pressure);
    out.field("activity", node.stale ? Activity{} : measured.activity);
    out.field("notices", measured.notices);
    out.field("readsKernelLog", measured.readsKernelLog);
  });
}

void writeGroup(json::Writer& out, const NodeGroup& group) {
  out.field("name", group.name);
  out.field("kind", group.ofPlainHosts ? "host" : "node");
  out.field("nodes", group.nodes);
  out.field("pods", group.pods);
  out.field("unmeasured", group.unmeasured);
}

std::string nodeText(const NodeView& node) {
  return itemText([&](json::Writer& out) { writeNode(out, node); }, node.resources, FiguresOf::Nodes);
}

http::Response answerFromCachedItems(const Call& call, const NodesRequest& request, const Snapshot& snapshot) {
  const auto isSelected = [&](std::string_view name, const Labels& labels) {
    return selectsNode(request, request.search, name, labels);
  };
  const std::vector<NodeItemPtr> items = call.service.nodeItems.itemsOf(snapshot, isSelected, nodeText);
  std::vector<Row> rows;
  rows.reserve(items.size());
  std::vector<std::string> stale;
  for (const NodeItemPtr& item : items) {
    rows.push_back({.key = item->name, .pods = item->pods, .text = item->text});
    if (request.paging.order.by == SortOrder::By::Figure) rows.back().resources = item->resources;
    if (item->stale) stale.push_back(item->name);
  }
  std::ranges::sort(stale);
  return answerPage(call, request.paging, rows, FiguresOf::Nodes, noticesFor(snapshot, stale));
}

http::Response getNodes(const Call& call, const NodesRequest& request) {
  const Snapshot snapshot = call.snapshotOfNodes(request.at, request.wantedUsage());
  if (!request.at && request.ns.empty() && request.groupBy.empty())
    return answerFromCachedItems(call, request, snapshot);
  std::vector<NodeView> nodes = selectNodes(nodesOf(snapshot, request.ns), request, request.search);
  std::vector<NodeGroup> groups;
  std::optional<HeadroomView> headroom;
  std::vector<Row> rows;
  if (request.groupBy.empty()) {
    for (NodeView& node : nodes) {
      rows.push_back(
          {node.name, node.pods, std::move(node.resources), [&node](json::Writer& out) { writeNode(out, node); }});
    }
  } else {
    groups = byLabel(nodes, request.groupBy);
    if (request.ns.empty())
      headroom.emplace(call, snapshot, nodes, request.selector, request.groupBy,
                       request.hasTrends() && request.search.isEmpty());
    for (const NodeGroup& group : groups) {
      // The '=' keeps a label whose value is "none" apart from the nodes without the label, and sorts it before them.
      std::string key = group.name ? "=" + *group.name : "none";
      if (group.ofPlainHosts) key = "plain hosts";
      const auto writeMembers = [&group, &headroom](json::Writer& out) {
        writeGroup(out, group);
        if (!headroom || group.ofPlainHosts) return out.key("headroom").null();
        headroom->write(out.key("headroom"), group.name);
      };
      rows.push_back({key, group.pods, group.resources, writeMembers});
    }
  }
  return answerPage(call, request.paging, rows, FiguresOf::Nodes, noticesFor(snapshot, nodes));
}

void writeHeadroomOfCluster(json::Writer& out, const Call& call, const ClusterRequest& request,
                            const Snapshot& snapshot, const std::vector<NodeView>& nodes) {
  if (!request.ns.empty()) {
    out.key("headroom").null();
    return out.key("quotasRunningOut").null();
  }
  const HeadroomView headroom(call, snapshot, nodes, request.selector, "", request.hasTrends());
  headroom.write(out.key("headroom"), std::nullopt);
  headroom.writeQuotasRunningOut(out.key("quotasRunningOut"));
}

http::Response getCluster(const Call& call, const ClusterRequest& request) {
  const Snapshot snapshot = call.snapshot(request.at, request.wantedUsage());
  const std::vector<NodeView> nodes = selectNodes(nodesOf(snapshot, request.ns), request);
  const ClusterTotal sums = clusterTotalOf(snapshot, nodes);
  int64_t pending = 0;
  Amounts pendingRequests;
  for (const PodPtr& pod : request.ns.empty() ? snapshot.pods() : snapshot.podsIn(request.ns)) {
    if (!pod->node.empty() || pod->finished()) continue;
    ++pending;
    for (const auto& [resource, amount] : pod->effective->requests) pendingRequests[resource] += amount;
  }
  const auto item = [&](json::Writer& out) {
    out.object([&] {
      writeGroup(out, sums.total);
      out.field("pending", pending);
      out.field("pendingRequests", pendingRequests);
      writeResources(out.key("resources"), sums.total.resources, FiguresOf::Nodes);
      writeHeadroomOfCluster(out, call, request, snapshot, nodes);
      if (!sums.hostsBeside) return out.key("hosts").null();
      out.key("hosts").object([&] {
        writeGroup(out, *sums.hostsBeside);
        writeResources(out.key("resources"), sums.hostsBeside->resources, FiguresOf::Nodes);
      });
    });
  };
  return call.answer(item, noticesFor(snapshot, nodes));
}

http::Response getCgroups(const Call& call, const CgroupsRequest& request) {
  const Snapshot snapshot = call.snapshotOfNodes(request.at, {.parts = Parts::Cgroups, .node = request.node});
  const std::vector<NodeView> nodes = selectNodes(nodesOf(snapshot), request);
  std::vector<Row> rows;
  for (const NodeView& node : nodes) {
    if (node.observation == nullptr || (node.stale && !request.withStale)) continue;
    for (const CgroupReport& cgroup : node.observation->measurement().cgroups) {
      if (cgroup.gone || !cgroup.path.view().starts_with(request.pathPrefix)) continue;
      if (!request.kind.empty() && nameOf(cgroup.kind) != request.kind) continue;
      if (!request.search.finds(cgroup.path)) continue;
      const auto writeCgroup = [&node, &cgroup](json::Writer& out) {
        out.field("node", node.name);
        out.field("stale", node.stale);
        writeFields(out, cgroup);
      };
      rows.push_back({node.name + " " + cgroup.path.string(), 0, summaryOf(cgroup), writeCgroup});
    }
  }
  Notices notices = noticesFor(snapshot, nodes);
  if (snapshot.observations.empty()) {
    notices.push_back({notice::kAgentMissing, std::nullopt, "cgroups come from allot-agent, and none has reported"});
  }
  return answerPage(call, request.paging, rows, FiguresOf::Pods, std::move(notices));
}

}  // namespace

Routes nodeRoutes() {
  return {
      {"GET", "/api/v1/nodes", handledBy(getNodes), {.audience = Audience::Readers}},
      {"GET",
       "/api/v1/cluster",
       handledBy(getCluster),
       {.audience = Audience::Readers, .optionalRights = {{"list", "", "resourcequotas"}}}},
      {"GET", "/api/v1/cgroups", handledBy(getCgroups), {.audience = Audience::Readers}},
  };
}

}  // namespace allot::api
