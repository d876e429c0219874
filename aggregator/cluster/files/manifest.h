#pragma once

#include <variant>

#include "core/model/kinds/workload.h"
#include "shared/json/value.h"

namespace allot {

struct Skipped {
  std::optional<Notice> notice;  ///< None for a kind that holds no pods.
  std::string description;       ///< Such as "RayCluster ml/train". It is empty for a document that is no object.
  bool hasUid = false;
  ObjectRef ref;  ///< It has no kind for a document that is no object, and no namespace unless it names one.
  std::string group;
};

using Manifest = std::variant<Skipped, NodePtr, PodPtr, UnadmittedPod, Workload, std::shared_ptr<Object>>;

/// One object of a file. `listKind` is the kind of a typed list's items, which don't repeat it. Throws, naming the
/// object and the field; but one of our own kinds with a bad spec comes back with its error.
Manifest readManifest(const json::Value& object, std::string_view listKind, std::string_view defaultNamespace);

/// For one of our own objects with a bad spec, a message like "ResourcePolicy shop/web: spec...". Otherwise it is
/// empty.
std::string errorIn(const Object& object);
std::string errorIn(const Manifest& manifest);

}  // namespace allot
