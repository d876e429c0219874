#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/scheduler/framework/cluster_state.h"
#include "core/scheduler/framework/pod_to_place.h"

namespace allot {

/// The nodes that the scheduler holds for Pending pods, while the pods that those have preempted leave.
/// A pod is known by its namespace and name, so a copy of it has its nomination.
class Nominations {
 public:
  struct Nomination {
    const Pod* pod;
    NodeId node;
  };

  /// `snapshot` must outlive it.
  Nominations(const Snapshot& snapshot, const ClusterState& cluster);

  bool empty() const { return byPod_.empty(); }
  const std::vector<const Pod*>& on(NodeId node) const { return node < byNode_.size() ? byNode_[node] : none_; }
  std::optional<NodeId> nodeOf(const Pod& pod) const;
  /// The node's nominees that `pod` must leave room for: the others of equal or higher priority.
  std::vector<const Pod*> aheadOf(const PodToPlace& pod, NodeId node) const;

  void add(Nomination nomination);
  /// Returns the nomination that has ended, if the pod had one.
  std::optional<Nomination> drop(const Pod& pod);

 private:
  using Key = std::pair<std::string_view, std::string_view>;
  static Key keyOf(const Pod& pod) { return {pod.ns, pod.name}; }

  std::map<Key, Nomination> byPod_;
  std::vector<std::vector<const Pod*>> byNode_;  ///< Each in order of namespace and name.
  std::vector<const Pod*> none_;
};

}  // namespace allot
