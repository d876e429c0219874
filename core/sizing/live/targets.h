#pragma once

#include "core/sizing/recommend.h"

namespace allot {

/// The oldest of the policies that select the pod. Null where none does.
const SizingPolicy* sizingPolicyFor(const Snapshot& snapshot, const Pod& pod);

/// What a policy would give the pods of one workload.
struct SizingTarget {
  Owner workload;
  PodSize size;  ///< Without the containers that lack history.
  std::vector<std::string> notes;
};
std::vector<SizingTarget> targetsOf(const Snapshot& snapshot, const SizingPolicy& policy, UsageHistorySource& usage);

/// Whether Allot may change this resource of a container in place: a resize wouldn't restart it, and no autoscaler
/// goes by its request or sets it.
bool mayResize(const Snapshot& snapshot, const Pod& pod, const Container& container, std::string_view resource);

/// The pod's own figures, with those of its workload's target wherever Allot may set them. It adds and removes none.
PodSize goalFor(const Snapshot& snapshot, const SizingPolicy& policy, const Pod& pod);

/// For a pod that is being created. It only lowers figures, so it can't keep a pod out of a quota or off a node.
std::optional<ResizeRecord> sizeAtAdmission(const Snapshot& snapshot, const Pod& pod);

/// Whether the snapshot has all the kinds that could forbid a resize.
bool hasKindsForSizing(const Snapshot& snapshot);

}  // namespace allot
