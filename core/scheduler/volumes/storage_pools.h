#pragma once

#include <map>
#include <vector>

#include "core/scheduler/volumes/pod_claims.h"
#include "core/scheduler/volumes/storage_nodes.h"
#include "core/scheduler/volumes/topology_index.h"

namespace allot {

/// The free storage that drivers report in CSIStorageCapacity objects. Its index is built when it is first asked.
class StoragePools {
 public:
  explicit StoragePools(const Snapshot& snapshot) : snapshot_(snapshot) {}

  /// Whether free storage limits where a new volume of this class can be made, and is known.
  bool limits(const StorageClass& storageClass, Gaps& gaps) const;
  /// Whether the node has a pool with room for the claim. Like the scheduler, it takes no account of other new claims.
  bool hasRoom(const StorageNode& node, const PodClaim& claim) { return emptiest(node, claim) != nullptr; }

  /// Counts the claim against one of the node's pools. False where that then holds more than it has room for.
  bool take(const Pod& pod, const StorageNode& node, const PodClaim& claim);
  void giveBack(const Pod& pod);

 private:
  const CsiStorageCapacity* emptiest(const StorageNode& node, const PodClaim& claim);
  Amount leftIn(const CsiStorageCapacity& pool) const;

  const Snapshot& snapshot_;
  bool indexed_ = false;
  ByName<TopologyIndex<CsiStorageCapacity>> byClass_;
  std::map<const CsiStorageCapacity*, Amount> used_;
  std::map<const Pod*, std::vector<std::pair<const CsiStorageCapacity*, Amount>>> usedBy_;
};

}  // namespace allot
