#pragma once

#include <array>

#include "shared/model/units.h"

namespace allot {

/// What the kubelet writes to cpu.shares for a request.
int64_t sharesFor(Millicores request);
/// The cpu.weight for those shares, by the old linear conversion and by the new logarithmic one.
std::array<int64_t, 2> weightsFor(int64_t shares);

}  // namespace allot
