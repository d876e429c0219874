#pragma once

#include "core/placement/why/explanation.h"

namespace allot {

/// What a caller with rights only in the pod's namespace `ns` gets of `full`. It has the same verdict.
Explanation limitedExplanation(const Explanation& full, const std::string& ns);

}  // namespace allot
