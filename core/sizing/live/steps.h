#pragma once

#include "core/model/kinds/sizing_policy.h"
#include "core/model/snapshot.h"
#include "shared/model/kill.h"

// What could be done to one running pod. None of it looks at the room on its node or in its quota.
namespace allot {

/// The last measurement of a running container, if it is fresh.
const CgroupReport* measurementOf(const Snapshot& snapshot, const Pod& pod, std::string_view container);

/// One bounded step toward the policy's target. Empty where the pod is near enough, or can't be watched afterward.
std::optional<PodSize> nextStep(const Snapshot& snapshot, const SizingPolicy& policy, const Pod& pod);

/// The evidence that a cut has harmed the pod, which has a record. `kills` are those of its namespace.
std::optional<std::string> harmAfterCut(const Snapshot& snapshot, const Pod& pod, const std::vector<Kill>& kills);

/// The template's figures for a pod that has a record. No memory limit is lowered, nor a request that must equal it.
PodSize restoredSize(const Pod& pod);

}  // namespace allot
