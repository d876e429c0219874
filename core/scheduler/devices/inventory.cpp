#include "core/scheduler/devices/inventory.h"

#include <set>

namespace allot {

DeviceInventory::DeviceInventory(const Snapshot& snapshot, const ClusterState& cluster)
    : snapshot_(snapshot), cluster_(cluster) {
  for (const ResourceSlice& slice : snapshot.all<ResourceSlice>().seenSoFar()) {
    (slice.nodeName.empty() ? networkAttached_ : local_[slice.nodeName]).push_back(&slice);
  }
}

DeviceId DeviceInventory::idOf(const DeviceName& name) {
  const auto [entry, isNew] = ids_.try_emplace(name.key(), static_cast<DeviceId>(ids_.size()));
  if (isNew) allocations_.push_back(0);
  return entry->second;
}

const NodeDevices& DeviceInventory::on(NodeId node) {
  if (const NodeDevices* known = lookup(byNode_, node)) return *known;
  return byNode_[node] = gather(cluster_.node(node));
}

NodeDevices DeviceInventory::gather(const Node& node) {
  const std::string original = isKnownNode(node.name) ? node.name : node.name.substr(0, node.name.rfind("-new-"));
  ByName<Slices> pools;
  const auto add = [&](const ResourceSlice* slice) {
    Slices& pool = pools[slice->driver + "/" + slice->pool];
    if (!pool.empty() && pool.front()->generation < slice->generation) pool.clear();
    if (pool.empty() || pool.front()->generation == slice->generation) pool.push_back(slice);
  };
  if (const Slices* local = lookup(local_, original)) std::ranges::for_each(*local, add);
  for (const ResourceSlice* slice : networkAttached_) {
    if (slice->nodeSelector.empty() || matchesAny(slice->nodeSelector, node.name, node.labels)) add(slice);
  }

  NodeDevices result{.unpublished = !isKnownNode(original)};
  for (const auto& entry : pools) addPool(entry.second, node, result);
  return result;
}

void DeviceInventory::addPool(const Slices& slices, const Node& node, NodeDevices& result) {
  std::set<std::string_view> names;
  for (const ResourceSlice* slice : slices) {
    if (!slice->unmodelled.empty()) result.unmodelledSlice = slice;
    if (slice->slicesInPool && *slice->slicesInPool != std::ssize(slices)) result.incompletePool = slice;
    const bool isCopy = !slice->nodeName.empty() && slice->nodeName != node.name;
    const std::string pool = isCopy ? slice->pool + "@" + node.name : slice->pool;
    for (const Device& device : slice->devices) {
      if (names.insert(device.name).second) {
        result.devices.push_back({idOf({slice->driver, pool, device.name}), slice, &device});
      } else {
        result.invalidPool = slice;
      }
    }
  }
}

}  // namespace allot
