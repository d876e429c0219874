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
/// What the deletion cost of one of a policy's pods depends on.
struct PlaceInPolicy {
  std::optional<size_t> subset;
  int64_t ordinal = 0;  ///< Among its workload's pods in that subset, from 1 for the oldest.
  bool placedByPolicy = true;
  std::optional<int64_t> rank;  ///< The subset's position when the pod was placed, if that is known.
  bool oldRevision = false;
};
int64_t deletionCostOf(const Policy& policy, const PlaceInPolicy& place);
/// The deletion cost that each pod should have. `pods` are of one policy, oldest first. The lowest cost goes first.
std::map<const Pod*, int64_t> deletionCosts(const Snapshot& snapshot, const Policy& policy,
                                            const std::vector<const Pod*>& pods);

/// The number at the end of the name of a StatefulSet's pod.
std::optional<int64_t> ordinalOf(const Pod& pod);

}  // namespace allot
