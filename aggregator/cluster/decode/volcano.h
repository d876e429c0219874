#pragma once

#include <optional>

#include "core/model/constraints.h"
#include "shared/json/value.h"

namespace allot {

/// Empty unless the container's image is Volcano's scheduler or controller. The image's name must match exactly; its
/// registry, folder, tag and digest don't matter.
std::optional<VolcanoFlags> readVolcanoFlags(const json::Value& container);

}  // namespace allot
