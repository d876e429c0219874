#pragma once

#include "core/scheduler/devices/allocator.h"
#include "core/scheduler/devices/pod_claims.h"

namespace allot {

struct ClaimState {
  std::optional<DeviceAllocation> allocation;
  int64_t consumers = 0;
};

/// Keeps track of which claims hold which devices, as pods are bound and evicted.
class ClaimLedger {
 public:
  /// It starts from the snapshot, whatever steps the cluster has taken since.
  ClaimLedger(const Snapshot& snapshot, const ClusterState& cluster);
  ClaimLedger(ClaimLedger&&) = delete;

  DeviceInventory& inventory() { return inventory_; }
  DeviceAllocator& allocator() { return allocator_; }
  /// What was not known about the devices of the snapshot's pods. It bears on every pod that needs a free device.
  const Gaps& gapsAtStart() const { return gapsAtStart_; }

  /// Null where the claim has no allocation.
  const ClaimState* allocated(const Pod& pod, const UsedClaim& claim) const;

  /// Allocates the claims of a pod that was bound, or frees those whose last pod was evicted. A step that is the
  /// reverse of the one before it restores the earlier state, so that a rollback gives each pod the very devices that
  /// it had.
  void podMoved(const Pod& pod, NodeId node, int change);

 private:
  struct Move {
    const Pod* pod = nullptr;  ///< Only to compare, since it may be gone.
    std::string podKey;
    std::shared_ptr<const PodDevices> devices;
    NodeId node = 0;
    int change = 0;
    std::vector<std::pair<std::string, ClaimState>> statesBefore;
  };

  void addAllocatedClaim(const ResourceClaim& claim);
  void addRunningPod(const Pod& pod, NodeId node);
  void reserve(const Pod& pod, const std::vector<UsedClaim>& claims, NodeId node, Gaps& gaps);
  void release(const std::vector<UsedClaim>& claims);
  void setState(const std::string& key, ClaimState state);

  const Snapshot& snapshot_;
  const ClusterState& cluster_;
  DeviceInventory inventory_;
  DeviceAllocator allocator_;
  Gaps gapsAtStart_;
  ByName<ClaimState> states_;
  std::vector<Move> moves_;
};

}  // namespace allot
