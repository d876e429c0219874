#pragma once

#include "core/model/node.h"
#include "core/model/pod.h"
#include "shared/json/value.h"

namespace allot {

/// The object's `name`, or its `generateName` if it has only that. Throws if it has neither.
std::string readNameOrPrefix(const json::Value& metadata);

/// These throw an error that names the field.
/// Pods and templates that have the same labels share them.
SharedLabels readPodLabels(const json::Value& metadata);

Node readNode(const json::Value& object);
/// Everything but the effective requests. For a manifest those depend on other objects, such as LimitRanges.
Pod readPodWithoutRequests(const json::Value& object);
/// A pod that an API server has accepted.
Pod readPod(const json::Value& object);

/// Never throws: a name that can't be read is left empty.
ObjectRef refOf(const json::Value& object, std::string_view kind);
/// "Pod default/web", for a message. Never throws.
std::string describeObject(const json::Value& object, std::string_view kind);

}  // namespace allot
