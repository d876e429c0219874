#pragma once

#include <unordered_map>

#include "core/model/kinds/devices.h"
#include "core/scheduler/devices/matching.h"
#include "core/scheduler/framework/cluster_state.h"

namespace allot {

/// A device as a slice offers it. Its number is the same in every generation of its pool.
struct OfferedDevice {
  DeviceId id = 0;
  const ResourceSlice* slice = nullptr;
  const Device* device = nullptr;
};

/// What the newest generation of each pool offers to one node.
struct NodeDevices {
  std::vector<OfferedDevice> devices;  ///< By pool and slice, and then in the slice's order.
  const ResourceSlice* unmodelledSlice = nullptr;
  const ResourceSlice* incompletePool = nullptr;  ///< A slice of a pool that its driver is still writing.
  const ResourceSlice* invalidPool = nullptr;     ///< A slice of a pool that has a device's name twice.
  bool unpublished = false;                       ///< The node was added, and nothing says which devices it would have.
};

/// The devices that ResourceSlices publish, and which of them are allocated.
class DeviceInventory {
 public:
  DeviceInventory(const Snapshot& snapshot, const ClusterState& cluster);

  /// A node that was added as NODE-new-N gets a copy of the devices that are local to NODE.
  const NodeDevices& on(NodeId node);
  void nodeAdded(NodeId node) { byNode_.erase(node); }

  DeviceId idOf(const DeviceName& name);
  bool isFree(DeviceId device) const { return allocations_[device] == 0; }
  /// `change` is 1 for a device that a claim takes, and -1 for one that it gives back.
  void countAllocation(DeviceId device, int change) { allocations_[device] += change; }

 private:
  using Slices = std::vector<const ResourceSlice*>;

  NodeDevices gather(const Node& node);
  void addPool(const Slices& slices, const Node& node, NodeDevices& result);
  bool isKnownNode(std::string_view name) const { return local_.contains(name) || snapshot_.node(name) != nullptr; }

  const Snapshot& snapshot_;
  const ClusterState& cluster_;
  ByName<Slices> local_;  ///< By the name of their node.
  Slices networkAttached_;
  std::unordered_map<NodeId, NodeDevices> byNode_;
  std::unordered_map<std::string, DeviceId> ids_;
  std::vector<int> allocations_;  ///< By device.
};

}  // namespace allot
