#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/kinds/builtin.h"
#include "core/model/snapshot.h"
#include "core/scheduler/framework/node_set.h"
#include "core/scheduler/framework/pod_matcher.h"

namespace allot {

/// How the values of one node label divide the nodes into topology domains.
struct Topology {
  static constexpr int kNoLabel = -1;
  std::vector<int> domainOf;  ///< By node.
  ByName<int> domains;        ///< The number of each value of the label.
};

/// The nodes of a simulation and the pods on them, with the indexes that more than one plugin reads.
/// Plugins get it as const. Only the Simulation changes it.
class ClusterState {
 public:
  /// Starts with the snapshot's nodes and their unfinished pods.
  ClusterState(const Snapshot& snapshot, Gaps& gaps);

  /// The nodes that are in the cluster now.
  const NodeSet& nodes() const { return present_; }
  /// Every NodeId is below this.
  size_t idLimit() const { return nodes_.size(); }
  const Node& node(NodeId id) const { return *nodes_[id]; }
  std::optional<NodeId> find(std::string_view name) const;
  const std::vector<const Pod*>& podsOn(NodeId id) const { return podsOn_[id]; }

  bool matches(const PodMatcher& matcher, const Pod& pod) const { return matcher.matches(pod, namespaces_); }

  enum class Terminating { Count, Skip };
  /// For each node, the number of its pods that match all of `matchers`. The result is valid until the next call.
  /// The first call for some matchers reads all pods. After that the counts are kept up to date as pods come and go.
  const std::vector<int>& countPods(std::vector<PodMatcher> matchers, Terminating terminating) const;
  const Topology& topology(const std::string& key) const;

  void addPod(const Pod& pod, NodeId id);
  /// False where the pod is not on that node.
  bool removePod(const Pod& pod, NodeId id);
  NodeId addNode(NodePtr node);
  /// Undoes the latest `addNode`, so that the node's number is used again. The node must be empty.
  void dropLastNode();
  /// The node must be empty. It keeps its number, and `restoreNode` brings it back.
  void removeNode(NodeId id);
  void restoreNode(NodeId id);

 private:
  struct PodCounts {
    std::vector<PodMatcher> matchers;
    Terminating terminating = Terminating::Count;
    std::vector<int> byNode;
  };

  NodeSet::const_iterator positionOf(std::string_view name) const;
  bool isCounted(const PodCounts& counts, const Pod& pod) const;
  void updateCounts(const Pod& pod, NodeId id, int change);

  Index<Namespace> namespaces_;
  std::vector<NodePtr> nodes_;
  std::vector<std::vector<const Pod*>> podsOn_;
  NodeSet present_;
  mutable ByName<PodCounts> podCounts_;
  mutable ByName<Topology> topologies_;
};

}  // namespace allot
