#pragma once

#include <algorithm>
#include <vector>

#include "core/model/node.h"
#include "core/model/pod.h"
#include "core/scheduler/framework/node_set.h"

namespace allot {

/// How much of one resource each node has, and how much of it the node's pods request.
struct ResourceByNode {
  std::vector<int64_t> allocatable;
  std::vector<int64_t> requested;
  int64_t leastFree = INT64_MAX;  ///< No node has ever had less left than this.
};

/// The resources of all nodes. References to them stay valid.
class NodeResources {
 public:
  /// Amounts are capped at this, so that one times 100 can't overflow. A larger request fits no real node.
  static constexpr int64_t kMaxAmount = int64_t{1} << 55;
  static int64_t capped(Amount amount) { return std::min(amount.value, kMaxAmount); }
  /// Wraps around where a saturating sum would stick, so that evicting a pod always undoes binding it.
  static int64_t wrappingSum(int64_t a, int64_t b) {
    return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
  }

  /// `nodes` is by NodeId, and must outlive it.
  explicit NodeResources(const std::vector<NodePtr>& nodes) : nodes_(nodes) {}

  const ResourceByNode& of(std::string_view resource) const { return entryOf(resource); }
  /// Here a container without a request counts as 100m and 200Mi.
  const ResourceByNode& scoredCpu() const { return scoredCpu_; }
  const ResourceByNode& scoredMemory() const { return scoredMemory_; }

  void podMoved(const Pod& pod, NodeId node, int change);
  void nodeAdded(NodeId node);

 private:
  ResourceByNode& entryOf(std::string_view resource) const;

  const std::vector<NodePtr>& nodes_;
  mutable ByName<ResourceByNode> byName_;
  ResourceByNode scoredCpu_, scoredMemory_;
};

}  // namespace allot
