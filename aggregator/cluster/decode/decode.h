#pragma once

#include "core/model/node.h"
#include "core/model/pod.h"
#include "shared/json/value.h"

namespace allot {

/// These throw, naming the field.
Node readNode(const json::Value& object);
/// All but its demand, which for a manifest depends on other objects.
Pod readPodWithoutRequests(const json::Value& object);
/// A pod that an API server has accepted.
Pod readPod(const json::Value& object);

/// Never throws: a name that can't be read is left empty.
ObjectRef refOf(const json::Value& object, std::string_view kind);
/// "Pod default/web", for a message. Never throws.
std::string describeObject(const json::Value& object, std::string_view kind);

}  // namespace allot
