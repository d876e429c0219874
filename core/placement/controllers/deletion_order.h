#pragma once

#include "core/placement/controllers/control_plane.h"

namespace allot {

/// The order in which a ReplicaSet deletes its pods.
class DeletionOrder {
 public:
  /// `replicas` are all that the workload has now. See `ControllerSpec` for `seed`.
  DeletionOrder(ControlPlane& plane, const Pod& prototype, const std::vector<Replica*>& replicas, uint32_t seed);

  /// Puts the first to go last. `others` are the workload's remaining pods, which count toward how crowded a node is.
  /// Returns whether it had to choose between equals on different nodes.
  bool sort(std::vector<Replica*>& replicas, const std::vector<Replica*>& others) const;

 private:
  int64_t costOf(const Replica& replica) const;

  Time now_;
  uint32_t seed_;
  const Policy* policy_;
  std::map<const Pod*, int64_t> costs_;
};

}  // namespace allot
