#pragma once

#include "core/accounting/pods.h"

namespace allot {

struct NodeView {
  std::string name;
  const Node* node = nullptr;                ///< Null for a plain host.
  const Observation* observation = nullptr;  ///< The agent's last, however old.
  bool stale = false;
  UsageSource source = UsageSource::None;
  int64_t pods = 0;
  ResourceSummary resources;

  const Labels& labels() const;
};

/// `name` is a Node or has an agent. With `ns`, requests, limits and use are that namespace's alone.
NodeView nodeViewOf(const Snapshot& snapshot, const std::string& name, std::string_view ns = {});
/// The cluster's nodes and the plain hosts, by name.
std::vector<NodeView> nodesOf(const Snapshot& snapshot, std::string_view ns = {});

struct NodeGroup {
  std::optional<std::string> name;  ///< The label's value. Empty for the nodes that lack the label.
  int64_t nodes = 0, pods = 0;
  int64_t unmeasured = 0;  ///< Nodes whose use is not known, and so not in `used`.
  ResourceSummary resources;
};
std::vector<NodeGroup> byLabel(const std::vector<NodeView>& nodes, std::string_view label);
NodeGroup totalOf(const std::vector<NodeView>& nodes);

/// A plain host's cgroup, in the terms of a container.
ResourceSummary summaryOf(const CgroupReport& cgroup);

}  // namespace allot
