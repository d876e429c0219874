#pragma once

#include "core/model/reason.h"
#include "core/scheduler/devices/device_selector.h"
#include "core/scheduler/devices/inventory.h"

namespace allot {

/// The devices of one claim, and the nodes that can use them.
struct DeviceAllocation {
  std::vector<DeviceId> devices;
  std::string nodeName;                                             ///< Set where a device is local to a node.
  std::vector<const std::vector<NodeSelectorTerm>*> nodeSelectors;  ///< A node must match each.

  bool isAvailableOn(const Node& node) const;
};

/// A claim that has no devices yet.
struct ClaimToAllocate {
  const Object* source = nullptr;  ///< The ResourceClaim or its template.
  const DeviceClaim* spec = nullptr;
};

/// Finds devices for claims, as kube-scheduler's allocator does.
///
/// A request that it can't work out exactly is noted as a gap. It then needs only what it certainly needs, and takes no
/// device, so that a no stays certain for this pod and for later ones.
class DeviceAllocator {
 public:
  DeviceAllocator(const Snapshot& snapshot, DeviceInventory& inventory) : snapshot_(snapshot), inventory_(inventory) {}

  struct Request;
  /// What a pod's claims need, whichever node it gets.
  struct Needs {
    size_t claims = 0;
    std::vector<Request> requests;
    std::optional<Reason> impossible;  ///< Set where no node will do.
  };

  Needs needsOf(const std::vector<ClaimToAllocate>& claims, Gaps& gaps);
  bool fits(const Needs& needs, NodeId node, Gaps& gaps);
  /// One allocation for each claim. They hold no devices where the claims don't fit. It marks no device as taken.
  std::vector<DeviceAllocation> allocate(const Needs& needs, NodeId id, const Node& node, Gaps& gaps);

 private:
  /// The selectors of a class and a request together.
  struct Selection {
    std::vector<DeviceSelector> selectors;
    std::string unsupported;  ///< An expression that could not be parsed.
    std::unordered_map<const Device*, DeviceSelector::Result> results;

    DeviceSelector::Result resultFor(const OfferedDevice& offered);
  };
  /// What the requests need of one node, in their order.
  struct NodeDemands {
    std::vector<DeviceDemand> demands;
    std::vector<bool> exact;
    bool possible = true;
  };

  void addRequest(const ClaimToAllocate& claim, const DeviceRequest& request, Needs& needs, Gaps& gaps);
  Selection& selectionOf(const DeviceClass* deviceClass, const DeviceRequest& request);
  NodeDemands demandsOn(const Needs& needs, const NodeDevices& offered, Gaps& gaps);
  void addDemand(const Request& request, const NodeDevices& offered, NodeDemands& result, Gaps& gaps);

  const Snapshot& snapshot_;
  DeviceInventory& inventory_;
  std::map<std::vector<std::string>, Selection> selections_;  ///< By their expressions.
};

struct DeviceAllocator::Request {
  size_t claim = 0;  ///< Its claim's position among those to allocate.
  const Object* source = nullptr;
  std::optional<int64_t> count;
  Selection* selection = nullptr;
  bool exact = true;
};

Reason cannotAllocateReason();

}  // namespace allot
