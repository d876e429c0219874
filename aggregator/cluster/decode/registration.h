#pragma once

#include "core/model/kinds/registration.h"
#include "shared/json/value.h"

namespace allot {

/// Reads `resource`, `quantity` and `nodeSelector`. Throws with the rule that is broken.
Registration readRegistrationSpec(const json::Value& spec);

}  // namespace allot
