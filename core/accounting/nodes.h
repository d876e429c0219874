#pragma once

#include "core/accounting/pods.h"

namespace allot {

/// A Kubernetes node, or a plain host that has an agent and no Node.
struct NodeView {
  std::string name;
  const Node* node = nullptr;                ///< Null for a plain host.
  const Observation* observation = nullptr;  ///< The agent's last report, however old. Null without an agent.
  bool stale = false;                        ///< Its agent has stopped reporting.
  UsageSource source = UsageSource::None;
  int64_t pods = 0;
  ResourceSummary resources;

  bool isPlainHost() const { return node == nullptr; }
  const Labels& labels() const;
};

/// `name` must be a Node or have an agent. Where `ns` is given, requests, limits and use count only that namespace.
NodeView nodeViewOf(const Snapshot& snapshot, const std::string& name, std::string_view ns = {});
/// The cluster's nodes and the plain hosts, in order of name. Plain hosts are left out where `ns` is given.
std::vector<NodeView> nodesOf(const Snapshot& snapshot, std::string_view ns = {});

struct NodeGroup {
  std::optional<std::string> name;  ///< The label's value. Empty for the nodes that lack the label.
  int64_t nodes = 0;
  int64_t pods = 0;
  int64_t unmeasured = 0;  ///< Nodes whose use is not known, and so not in `used`.
  ResourceSummary resources;
  bool ofPlainHosts = false;
};
/// Sums up the nodes by the value of their `label`. Plain hosts are a group of their own, which comes last.
std::vector<NodeGroup> byLabel(const std::vector<NodeView>& nodes, std::string_view label);
NodeGroup totalOf(const std::vector<NodeView>& nodes);

/// Plain hosts are never room for pods, so beside a cluster they are added up apart. Without one they are the total.
struct ClusterTotal {
  NodeGroup total;
  std::optional<NodeGroup> hostsBeside;
};
ClusterTotal clusterTotalOf(const Snapshot& snapshot, const std::vector<NodeView>& nodes);

/// The limits and the use of a cgroup, which has no requests.
ResourceSummary summaryOf(const CgroupReport& cgroup);

}  // namespace allot
