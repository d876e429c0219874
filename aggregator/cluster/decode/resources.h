#pragma once

#include "core/model/requests.h"
#include "shared/json/value.h"

namespace allot {

/// Whether a container may request `name` without a domain in front of it.
bool isStandardResource(std::string_view name);

Quantities readQuantities(const json::Value& value);

/// The resources of a pod spec, and of the pod's status where it has one.
PodResourceSpec readResourceSpec(const json::Value& spec, const json::Value& status);

/// Checks a spec that no API server has seen. Throws on a typo that would otherwise read as "no resources".
void checkSpelling(const json::Value& spec);

}  // namespace allot
