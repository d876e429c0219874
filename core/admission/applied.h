#pragma once

#include "core/model/snapshot.h"

namespace allot {

/// An object from a manifest, and the cluster's object of that name, which may be null.
struct AppliedObject {
  ObjectPtr object, replaced;
};

/// What an object from a manifest becomes once it is applied over the cluster's object of that name. A ResourceQuota
/// keeps its status. A Namespace keeps the labels that the manifest doesn't name, since others may have set them.
ObjectPtr asApplied(const Snapshot& before, ObjectPtr object);

}  // namespace allot
