#pragma once

#include "core/model/money.h"
#include "core/sizing/trial/advice.h"

namespace allot {

/// What consolidation could remove with the patches, beyond what it could today.
struct NodesSaved {
  int64_t nodes = 0;
  std::optional<Money> perHour;
};

/// Only the patches that are known to work count. Empty where Allot can't tell.
std::optional<NodesSaved> nodesSavedBy(const Snapshot& snapshot, const std::vector<SizingAdvice>& all);

}  // namespace allot
