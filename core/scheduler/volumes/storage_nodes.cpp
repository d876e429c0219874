#include "core/scheduler/volumes/storage_nodes.h"

#include <algorithm>

namespace allot {

Labels StorageNode::topologyOf(std::string_view driverName) const {
  Labels topology;
  const CsiNode::Driver* found = driver(driverName);
  if (found == nullptr) return topology;
  for (const std::string& key : found->topologyKeys) {
    if (const std::string* value = lookup(labels(), key)) topology.emplace(key, *value);
  }
  return topology;
}

const VolumeTopology& StorageNode::affinityOf(const PersistentVolume& volume) const {
  const bool isMigrated = !volume.inTreePlugin.empty() && csi != nullptr &&
                          std::ranges::count(csi->migratedPlugins, volume.inTreePlugin) > 0;
  return isMigrated ? volume.migratedAffinity : volume.nodeAffinity;
}

const StorageNode& StorageNodes::operator[](NodeId id) {
  if (known_.size() <= id) known_.resize(cluster_.idLimit());
  if (!known_[id]) known_[id] = std::make_unique<StorageNode>(describe(cluster_.node(id)));
  return *known_[id];
}

void StorageNodes::nodeAdded(NodeId id) {
  if (id < known_.size()) known_[id].reset();
}

StorageNode StorageNodes::describe(const Node& node) const {
  const Index<CsiNode> csiNodes = snapshot_.all<CsiNode>().seenSoFar();
  const size_t suffix = node.name.rfind("-new-");
  if (suffix == std::string::npos || snapshot_.node(node.name) != nullptr) return {&node, csiNodes.find("", node.name)};

  const std::string original = node.name.substr(0, suffix);
  Labels labels = node.labels;
  for (auto& [key, value] : labels) {
    if (value == original && (key.ends_with("node") || key.ends_with("name"))) value = node.name;
  }
  return {&node, csiNodes.find("", original), std::move(labels)};
}

}  // namespace allot
