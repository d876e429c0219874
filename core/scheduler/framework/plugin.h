#pragma once

#include <span>
#include <string>

#include "core/scheduler/framework/candidates.h"
#include "core/scheduler/framework/cluster_state.h"

namespace allot {

/// How NodeResourcesFit scores a node.
enum class Strategy { LeastRequested, MostRequested };

/// A pod that needs a node. It is a view of its arguments.
struct PodToPlace {
  const Pod& pod;
  /// These count, and not the pod's own. A policy narrows them to one subset.
  const ConstraintsPtr& constraints;

  PodToPlace(const Pod& itself) : pod(itself), constraints(itself.constraints) {}
  PodToPlace(const Pod& itself, const ConstraintsPtr& instead) : pod(itself), constraints(instead) {}

  /// A pod that has `nodeName` never meets the scheduler. Only the kubelet's own checks apply to it.
  bool bypassesScheduler() const { return !pod.node.empty(); }
};

/// What a plugin is constructed from. The snapshot and the cluster outlive the plugin.
struct PluginContext {
  const Snapshot& snapshot;
  Gaps& gaps;
  const ClusterState& cluster;
  Strategy strategy;
};

/// One of kube-scheduler's filters or scores. Each simulation has its own instance, so a plugin can keep an index. It
/// builds that from the cluster in its constructor, and is then told of every step.
class Plugin {
 public:
  Plugin(const PluginContext& context, PluginTraits traits) : cluster_(context.cluster), traits_(traits) {}
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;
  virtual ~Plugin() = default;

  const PluginTraits& traits() const { return traits_; }

  virtual void filter(const PodToPlace& /*pod*/, Candidates& /*candidates*/) {}
  /// Adds its weighted score for each of `nodes` to the entry of `scores` at the same position.
  virtual void score(const PodToPlace& /*pod*/, const NodeSet& /*nodes*/, std::span<int64_t> /*scores*/) {}
  /// What an operator could do about one of this plugin's obstacles, such as "uncordon node-1".
  virtual std::string remedy(const PodToPlace& /*pod*/, const Node& /*node*/, const Obstacle& /*obstacle*/) const {
    return "";
  }

  /// `change` is 1 for a pod that has been bound, and -1 for one that has been evicted.
  virtual void podMoved(const Pod& /*pod*/, NodeId /*node*/, int /*change*/) {}
  /// The node is empty. A node that is removed is emptied first, and needs no notice.
  virtual void nodeAdded(NodeId /*node*/) {}

 protected:
  const ClusterState& cluster() const { return cluster_; }

 private:
  const ClusterState& cluster_;
  PluginTraits traits_;
};

}  // namespace allot
