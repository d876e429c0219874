#pragma once

#include <map>
#include <vector>

#include "core/model/kinds/policy.h"
#include "core/model/kinds/workload.h"
#include "core/model/snapshot.h"

namespace allot {

/// Whether the workload's selector matches the pod or, if it has no selector, whether it owns the pod.
bool belongsTo(const Pod& pod, const Workload& workload);
/// The active pods that belong to the workload.
std::vector<const Pod*> existingPods(const Snapshot& snapshot, const Workload& workload);

/// Whether its controller scales in by deletion cost.
bool followsDeletionCost(const Owner& workload);
/// The deletion cost that each pod should have. `pods` are of one policy, oldest first. The lowest cost goes first.
std::map<const Pod*, int64_t> deletionCosts(const Snapshot& snapshot, const Policy& policy,
                                            const std::vector<const Pod*>& pods);

/// Sorts the pods of one workload into the order in which it would scale in. `policy` may be null.
void sortForScaleIn(const Snapshot& snapshot, const Owner& workload, const Policy* policy,
                    std::vector<const Pod*>& pods);

}  // namespace allot
