#pragma once

#include <string>
#include <vector>

#include "aggregator/runtime/action.h"
#include "core/placement/enforcement.h"

namespace allot {

// The key of each of these actions is the pod's UID. The first three apply only to the version of the pod that they
// were made from.

/// Narrows the pod to its subset, records that in an annotation, and lifts our gate, all in one patch.
runtime::Action releasePod(const PlacementActions::Release& release, Time time);
runtime::Action setDeletionCost(const Pod& pod, int64_t cost);
runtime::Action deletePod(const Pod& pod);
runtime::Action readPodAgain(const Pod& pod);
/// Takes our gate out by its name, whatever else has happened to the pod.
runtime::Action removeGate(const Pod& pod);

/// How much of the path to a pod's required node affinity is there. A JSON Patch can add only below what exists.
enum class AffinityPresent { Nothing, Affinity, NodeAffinity };

// These are for a pod that is being created.
runtime::PatchOperation addGate(const Pod& pod);
runtime::PatchOperation setRequiredNodeAffinity(const std::vector<NodeSelectorTerm>& terms, AffinityPresent present);
runtime::PatchOperation setSchedulerName(std::string_view name);
runtime::PatchOperation setAnnotations(const Labels& annotations);

/// The AdmissionReview that allows the request `uid`, with `patch` unless that is empty.
std::string encodeAdmissionResponse(const std::string& uid, const std::vector<runtime::PatchOperation>& patch);

}  // namespace allot
