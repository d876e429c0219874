#pragma once

#include "core/cost/prices.h"
#include "core/scheduler/simulation.h"

namespace allot::plans {

constexpr std::string_view kZoneLabel = "topology.kubernetes.io/zone";
constexpr std::string_view kCordonTaint = "node.kubernetes.io/unschedulable";

/// A cluster on which plans are tried, one after another. It is for one thread.
class ClusterModel {
 public:
  /// `snapshot` must outlive it.
  explicit ClusterModel(const Snapshot& snapshot);

  const Snapshot& snapshot() const { return snapshot_; }
  Simulation& simulation() { return simulation_; }
  const ClusterState& cluster() const { return simulation_.cluster(); }
  Gaps& gaps() { return gaps_; }
  const Prices& prices() const { return prices_; }

  /// The pods that wait for a node, and that no gate holds.
  const std::vector<const Pod*>& pending() const { return pending_; }
  /// Those of them that get a node as things are. A plan must leave them one.
  const std::vector<const Pod*>& aboutToStart() const { return aboutToStart_; }

  /// The pods on it that a drain evicts.
  std::vector<const Pod*> evictableOn(NodeId node) const;
  /// The node as `kubectl cordon` and the node controller leave it.
  const NodePtr& cordoned(NodeId node);

  /// A search stops by this count and not by a clock, so that a question always gets the same answer. One unit is about
  /// what it takes to place a pod.
  int64_t work() const { return work_; }
  void addWork(int64_t units) { work_ += units; }

 private:
  void closeNodesThatAreNotReady();
  void findPendingPods();

  const Snapshot& snapshot_;
  Gaps gaps_;
  Simulation simulation_;
  Prices prices_;
  std::vector<const Pod*> pending_;
  std::vector<const Pod*> aboutToStart_;
  std::vector<NodePtr> cordoned_;
  int64_t work_ = 0;
};

/// A copy of `node` with these taints too.
std::shared_ptr<Node> withTaints(const Node& node, const std::vector<Taint>& taints);
/// Empty where it has none.
std::string zoneOf(const Node& node);
/// How many pods with these requests `free` has room for.
int64_t copiesWithin(const Amounts& free, const Amounts& requests);
/// What its DaemonSet pods and static pods leave of the node's allocatable.
Amounts roomBesideDaemons(const ClusterState& cluster, NodeId node);

}  // namespace allot::plans
