#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/kinds/builtin.h"
#include "core/model/snapshot.h"
#include "core/scheduler/framework/node_resources.h"
#include "core/scheduler/framework/node_set.h"
#include "core/scheduler/framework/pod_counts.h"
#include "core/scheduler/framework/pod_matcher.h"
#include "core/scheduler/framework/topology.h"

namespace allot {

/// The nodes of a simulation and the pods on them, with the indexes that more than one plugin reads.
/// Plugins get it as const. Only the Simulation changes it.
class ClusterState {
 public:
  /// Starts with the snapshot's nodes and their unfinished pods.
  explicit ClusterState(const Snapshot& snapshot);
  ClusterState(ClusterState&&) = delete;

  /// The nodes that are in the cluster now.
  const NodeSet& nodes() const { return present_; }
  /// Every NodeId is below this.
  size_t idLimit() const { return nodes_.size(); }
  const Node& node(NodeId id) const { return *nodes_[id]; }
  const NodePtr& sharedNode(NodeId id) const { return nodes_[id]; }
  std::optional<NodeId> find(std::string_view name) const;
  const std::vector<const Pod*>& podsOn(NodeId id) const { return podsOn_[id]; }
  /// Of the pods on nodes. Empty where there are none.
  std::optional<int64_t> lowestPriority() const;
  const NodeResources& resources() const { return resources_; }

  bool matches(const PodMatcher& matcher, const Pod& pod) const { return matcher.matches(pod, namespaces_); }

  using Terminating = PodCounts::Terminating;
  /// The pods that match all of `matchers`. The result is kept up to date for as long as the caller holds it.
  PodTallyPtr countPods(std::vector<PodMatcher> matchers, Terminating terminating) const {
    return podCounts_.count(std::move(matchers), terminating);
  }
  const Topology& topology(const std::string& key) const { return *sharedTopology(key); }
  TopologyPtr sharedTopology(const std::string& key) const;

  void addPod(const Pod& pod, NodeId id);
  /// False where the pod is not on that node.
  bool removePod(const Pod& pod, NodeId id);
  NodeId addNode(NodePtr node);
  /// Undoes the latest `addNode`, so that the node's number is used again. The node must be empty.
  void dropLastNode();
  /// The node must be empty. It keeps its number, and `restoreNode` brings it back.
  void removeNode(NodeId id);
  void restoreNode(NodeId id);
  /// Returns the Node that it had before.
  NodePtr exchangeNode(NodeId id, NodePtr node) { return std::exchange(nodes_[id], std::move(node)); }

 private:
  NodeSet::const_iterator positionOf(std::string_view name) const;
  void updateIndexes(const Pod& pod, NodeId id, int change);

  Index<Namespace> namespaces_;
  std::vector<NodePtr> nodes_;
  std::vector<std::vector<const Pod*>> podsOn_;
  NodeSet present_;
  std::map<int64_t, int> podsByPriority_;
  NodeResources resources_{nodes_};
  mutable PodCounts podCounts_{podsOn_, namespaces_};
  mutable ByName<std::shared_ptr<Topology>> topologies_;
};

}  // namespace allot
