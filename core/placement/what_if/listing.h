#pragma once

#include <unordered_set>

#include "core/placement/controllers/replica.h"
#include "core/placement/what_if/placement.h"

namespace allot {

void addRequests(Amounts& total, const Pod& pod, int64_t times = 1);

/// Writes what has become of replicas into placements. A replica is listed only in the first that asks for it.
class Listing {
 public:
  explicit Listing(const ClusterState& cluster) : cluster_(cluster) {}

  /// Whether a pod that is Pending now is listed if it gets a node. Otherwise it is listed only if it stays Pending.
  enum class PendingPods { Always, IfTheyStay };
  void addResult(Placement& placement, const Replica& replica, PendingPods pendingPods);
  static void addRemoval(Placement& placement, const Replica& replica);
  bool has(const Replica& replica) const { return listed_.contains(&replica); }

 private:
  const ClusterState& cluster_;
  std::unordered_set<const Replica*> listed_;  ///< Only those that began with a pod, since no other is asked for twice.
};

}  // namespace allot
