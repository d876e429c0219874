#pragma once

#include "core/placement/what_if/what_if.h"

namespace allot {

/// What a caller with rights only in the namespace `ns` gets of `full`. It has the same verdict.
Outcome limitedOutcome(const Outcome& full, const std::string& ns);

}  // namespace allot
