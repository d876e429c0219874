#pragma once

#include "core/model/pod.h"
#include "shared/json/value.h"

namespace allot {

/// Fills in the pod's `constraints` and `scheduling`.
void readScheduling(const json::Value& object, Pod& pod);

/// The value of `kPlacementAnnotation`.
std::string formatAssignment(const Assignment& assignment);

}  // namespace allot
