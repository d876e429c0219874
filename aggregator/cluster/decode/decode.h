#pragma once

#include "core/model/objects.h"
#include "shared/json/value.h"

namespace allot {

/// These throw, naming the field.
Node readNode(const json::Value& object);
/// All but its demand, which for a manifest depends on other objects.
Pod readPodWithoutRequests(const json::Value& object);
/// A pod that an API server has accepted.
Pod readPod(const json::Value& object);

/// Of an ExtendedResource object. A bad spec gives one with `error` set.
Registration readRegistration(const json::Value& object);
/// `resource`, `quantity` and `nodeSelector`. Throws with the rule that is broken.
Registration readRegistrationSpec(const json::Value& spec);

/// "Pod default/web", for a message. Never throws.
std::string describeObject(const json::Value& object, std::string_view kind);

}  // namespace allot
