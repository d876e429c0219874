#pragma once

#include <string_view>

#include "shared/json/value.h"

namespace allot {

/// Refuses a field that misspells one that changes the answer, or that belongs at another level. Passing over it would
/// answer for a manifest that the author didn't mean, and that `kubectl apply` refuses. Any other unknown field is
/// accepted, because a newer Kubernetes may have it.
void checkFieldNames(const json::Value& object, std::string_view kind);

}  // namespace allot
