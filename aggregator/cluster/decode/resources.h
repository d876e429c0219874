#pragma once

#include "core/model/requests.h"
#include "shared/json/value.h"

namespace allot {

Quantities readQuantities(const json::Value& value);

/// The resources of a pod spec, and of the pod's status where it has one.
PodResourceSpec readResourceSpec(const json::Value& spec, const json::Value& status);

/// For a spec that no API server has checked: throws on a slip that would read as "no resources".
void checkSpelling(const json::Value& spec);

}  // namespace allot
