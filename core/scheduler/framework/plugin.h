#pragma once

#include <string>

#include "core/scheduler/framework/candidates.h"
#include "core/scheduler/framework/cluster_state.h"
#include "core/scheduler/framework/profiles.h"
#include "core/scheduler/framework/scores.h"

namespace allot {

/// What a plugin is constructed from. All its members outlive the plugin.
struct PluginContext {
  const Snapshot& snapshot;
  Gaps& gaps;
  const ClusterState& cluster;
  const Profiles& profiles;
};

/// One of kube-scheduler's filters or scores. Each simulation has its own instance, so a plugin can keep an index. It
/// builds that from the cluster in its constructor, and is then told of every step.
class Plugin {
 public:
  Plugin(const PluginContext& context, PluginTraits traits)
      : cluster_(context.cluster), profiles_(context.profiles), traits_(traits) {}
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;
  virtual ~Plugin() = default;

  const PluginTraits& traits() const { return traits_; }

  /// Rules out nodes before any filter runs, so that these reasons are the ones that are reported. It must be static.
  virtual void preFilter(const PodToPlace& /*pod*/, Candidates& /*candidates*/) {}
  /// In a large cluster it may be called several times for one pod, each time with other nodes.
  virtual void filter(const PodToPlace& /*pod*/, Candidates& /*candidates*/) {}
  /// Tells it the nodes that have passed all filters, if there are any. It is not told of a sample.
  virtual void filtered(const PodToPlace& /*pod*/, const NodeSet& /*feasible*/) {}
  virtual void score(const PodToPlace& /*pod*/, Scores& /*scores*/) {}
  /// What an operator could do about one of this plugin's obstacles, where that takes what only the plugin knows.
  virtual std::string remedy(const PodToPlace& /*pod*/, const Node& /*node*/, const Obstacle& /*obstacle*/) const {
    return "";
  }

  /// `change` is 1 for a pod that has been bound, and -1 for one that has been evicted.
  virtual void podMoved(const Pod& /*pod*/, NodeId /*node*/, int /*change*/) {}
  /// The node is empty. Its number is new, or that of a node whose addition was rolled back.
  virtual void nodeAdded(NodeId /*node*/) {}
  /// For an index that must hold only the nodes that are in the cluster now. It is told of every node that joins (1)
  /// or leaves (-1), by a rollback too. A node that gets other taints leaves and joins, and keeps its pods.
  virtual void nodeMoved(NodeId /*node*/, int /*change*/) {}

 protected:
  const SchedulerProfile& profileOf(const PodToPlace& pod) const { return profiles_.of(pod); }
  const ClusterState& cluster() const { return cluster_; }

 private:
  const ClusterState& cluster_;
  const Profiles& profiles_;
  PluginTraits traits_;
};

}  // namespace allot
