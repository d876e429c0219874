#pragma once

#include <string>

#include "shared/json/value.h"

namespace allot {

/// The pod template of a live workload as its manifest last stated it, in JSON. Empty where that is not known.
///
/// Applying a manifest leaves alone what others have added since, such as `kubectl set env` or an operator that
/// restarts pods by an annotation. So the live template may have more than an unchanged manifest does.
std::string appliedTemplateOf(const json::Value& workload);

}  // namespace allot
