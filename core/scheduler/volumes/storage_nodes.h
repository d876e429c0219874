#pragma once

#include <memory>
#include <vector>

#include "core/model/kinds/volumes.h"
#include "core/scheduler/framework/cluster_state.h"

namespace allot {

/// A node as its volumes see it.
struct StorageNode {
  const Node* node = nullptr;
  const CsiNode* csi = nullptr;  ///< Null where it has none. A copy has that of its original.
  /// Set for a node that `--like` has added. A driver's label that names the original names the copy here, since the
  /// copy can't use the original's disks.
  std::optional<Labels> labelsOfCopy;

  bool isCopy() const { return labelsOfCopy.has_value(); }
  const Labels& labels() const { return labelsOfCopy ? *labelsOfCopy : node->labels; }
  /// Null where the driver is not known to run here.
  const CsiNode::Driver* driver(std::string_view name) const {
    return csi == nullptr ? nullptr : lookup(csi->drivers, name);
  }
  /// The labels that say where a volume is that the driver makes for this node. Empty where it could be anywhere.
  Labels topologyOf(std::string_view driverName) const;
  /// The node affinity of a bound volume, as it is checked on this node.
  const VolumeTopology& affinityOf(const PersistentVolume& volume) const;
};

/// Works out each StorageNode when it is first asked for.
class StorageNodes {
 public:
  StorageNodes(const Snapshot& snapshot, const ClusterState& cluster) : snapshot_(snapshot), cluster_(cluster) {}

  const StorageNode& operator[](NodeId id);
  void nodeAdded(NodeId id);

 private:
  StorageNode describe(const Node& node) const;

  const Snapshot& snapshot_;
  const ClusterState& cluster_;
  std::vector<std::unique_ptr<StorageNode>> known_;
};

}  // namespace allot
