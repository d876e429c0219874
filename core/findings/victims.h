#pragma once

#include "core/model/snapshot.h"

namespace allot {

/// Who goes first when a node runs out of memory, as namespace/name. A pod whose use is not known is taken to be at
/// its limit, or without one just above its request.
struct Victims {
  std::vector<std::string>
      kernel;  ///< By the OOM score: the share of the node's memory, plus the kubelet's adjustment.
  std::vector<std::string> kubelet;  ///< Those above their request first, then by priority, then by the excess.
};

Victims firstVictims(const Snapshot& snapshot, std::string_view node, Amount capacity);

}  // namespace allot
