#pragma once

#include "core/model/object.h"
#include "core/model/selector.h"
#include "shared/model/units.h"

namespace allot {

/// An ExtendedResource: the wish that matching nodes offer so much of a resource.
struct Registration : Object {
  static constexpr std::string_view kKind = "ExtendedResource";

  std::string resource;
  Amount amount;
  Labels nodeSelector;
  /// A tombstone in the database. It proves that the resource was unregistered, and not merely lost with a file.
  bool removed = false;
};

}  // namespace allot
