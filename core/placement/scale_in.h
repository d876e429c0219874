#pragma once

#include "core/model/kinds/policy.h"
#include "core/model/kinds/workload.h"
#include "core/model/snapshot.h"

namespace allot {

/// The active pods that the workload's selector matches, or without one those that it owns.
std::vector<const Pod*> existingPods(const Snapshot& snapshot, const Workload& workload);

/// Sorts the pods of one workload into the order in which it would scale in. `policy` may be null.
void sortForScaleIn(const Snapshot& snapshot, const Owner& workload, const Policy* policy,
                    std::vector<const Pod*>& pods);

/// Whether its controller goes by deletion cost.
bool followsDeletionCost(const Owner& workload);

}  // namespace allot
