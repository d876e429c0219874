#pragma once

#include <mutex>

#include "aggregator/cluster/cache/kind_cache.h"
#include "aggregator/cluster/cache/list_health.h"
#include "aggregator/cluster/cache/node_cache.h"
#include "aggregator/cluster/cache/pod_cache.h"
#include "aggregator/cluster/cache/standing_notices.h"
#include "aggregator/cluster/cache/usage_cache.h"

namespace allot {

/// One cache for each kind. Watches, files and agents write to the caches, and everything else reads snapshots of them.
/// Each cache has its own lock and its own index, so a change to one kind rebuilds no other. Thread-safe.
class Caches {
 public:
  explicit Caches(Origin origin);

  /// Raised by a change to any object, or to any kind's health.
  ChangeSignal changes;
  NodeCache nodes{changes};
  PodCache pods{changes};
  ListHealth nodeHealth;
  ListHealth podHealth;
  UsageCache usage;
  StandingNotices notices;
  /// The cache of any kind but Node and Pod.
  KindCache& ofKind(std::string_view kind);

  /// Sets the operator's settings, which every snapshot carries. Call it before other threads start.
  void assume(std::string timeZone, bool nodesAutoscale);

  Origin origin() const { return origin_; }
  /// For an agent that has no Node: whether that is because its Node was deleted. If not, it is on a plain host.
  bool isOfDeletedNode(std::string_view name, const Observation& last, Time present);

  /// Whether nodes and pods have both been listed once. Until then, an answer about them would be wrongly empty.
  bool listed();
  /// Throws unless they are listed within `timeout`.
  void awaitListed(Duration timeout);

  Snapshot snapshot();
  /// May lack the list of all pods, which is the costly part. Pods are then found only by their node.
  Snapshot snapshotOfNodes();
  /// Has no agents' reports and no notices.
  Snapshot snapshotWithoutUse();
  /// Has no nodes, pods, use or notices, except for Volcano's pods. Its cost doesn't grow with the cluster.
  Snapshot snapshotOfObjects();
  /// Has only that node, with its pods and its use. Its cost doesn't grow with the cluster.
  Snapshot snapshotOf(const std::string& node);

 private:
  /// What every snapshot has. Call it before reading nodes or pods, so that health is never newer than they are.
  Snapshot baseSnapshot();
  void addWholeCluster(Snapshot& snapshot);
  std::shared_ptr<const ByName<KindSnapshotPtr>> snapshotKinds();

  const Origin origin_;
  std::string timeZone_;
  bool nodesAutoscale_ = false;
  std::mutex kindsMutex_;
  ByName<KindCache> kinds_;
  std::shared_ptr<const ByName<KindSnapshotPtr>> lastKinds_ = std::make_shared<ByName<KindSnapshotPtr>>();
};

}  // namespace allot
