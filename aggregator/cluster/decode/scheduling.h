#pragma once

#include "core/model/pod.h"
#include "shared/json/value.h"

namespace allot {

// The annotations that keep Karpenter or the cluster autoscaler from removing a node.
constexpr std::string_view kDoNotDisruptAnnotation = "karpenter.sh/do-not-disrupt";
constexpr std::string_view kScaleDownDisabledAnnotation = "cluster-autoscaler.kubernetes.io/scale-down-disabled";
constexpr std::string_view kSafeToEvictAnnotation = "cluster-autoscaler.kubernetes.io/safe-to-evict";
constexpr std::string_view kExpendableVolumesAnnotation =
    "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes";

/// Fills in the pod's `constraints` and `scheduling`.
void readScheduling(const json::Value& object, Pod& pod);

/// The value of `kPlacementAnnotation`.
std::string formatAssignment(const Assignment& assignment);

}  // namespace allot
