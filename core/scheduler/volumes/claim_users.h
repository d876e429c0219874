#pragma once

#include <span>
#include <vector>

#include "core/scheduler/framework/cluster_state.h"

namespace allot {

/// The pods on nodes that use each claim. Its index is built when it is first asked.
class ClaimUsers {
 public:
  struct User {
    const Pod* pod;
    NodeId node;
  };

  explicit ClaimUsers(const ClusterState& cluster) : cluster_(cluster) {}

  /// Valid until a pod moves.
  std::span<const User> of(std::string_view ns, std::string_view claim);
  void podMoved(const Pod& pod, NodeId node, int change);

 private:
  const ClusterState& cluster_;
  bool indexed_ = false;
  ByName<std::vector<User>> byClaim_;
};

}  // namespace allot
