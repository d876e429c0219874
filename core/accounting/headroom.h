#pragma once

#include <span>

#include "core/model/snapshot.h"

namespace allot {

/// How much of what is free on some nodes pods can really take.
struct FreeRoom {
  Amounts usualPod;  ///< The median CPU and memory of the pods that a scheduler has put there. Empty without any.
  std::optional<int64_t> usualPodsThatFit;
  Amounts usable;
  /// What is free on a node that takes no pods, or would be left over once its node was filled with usual pods. For an
  /// extended resource, the usual pod is the median of those that request it.
  Amounts stranded;
};

FreeRoom freeRoomOf(const Snapshot& snapshot, std::span<const Node* const> nodes);

}  // namespace allot
