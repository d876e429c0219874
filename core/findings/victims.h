#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/model/snapshot.h"

namespace allot {

/// The first three pods to go when a node runs out of memory, each as NAMESPACE/NAME.
struct Victims {
  /// The kernel kills by OOM score, which is a container's share of the node's memory plus its oom_score_adj.
  std::vector<std::string> kernel;
  /// The kubelet evicts the pods that use more than they request first. It then goes by priority, and then by how far
  /// use exceeds the request.
  std::vector<std::string> kubelet;
};

/// A pod whose use is not known is taken to be at its limit. Without a limit, it is taken to be just above its request.
Victims firstVictims(const Snapshot& snapshot, std::string_view node, Amount capacity);

}  // namespace allot
