#pragma once

#include <cstdint>

#include "shared/model/units.h"

namespace allot {

/// What the kubelet writes to cpu.shares for a CPU request.
int64_t sharesFor(Millicores request);

/// Container runtimes convert shares to cgroup v2's cpu.weight in two ways, and one node may use both.
struct CpuWeights {
  int64_t linear = 0;       ///< The older conversion, by which one core has a weight of 39.
  int64_t logarithmic = 0;  ///< The newer one, by which it has 100.
};
CpuWeights weightsFor(int64_t shares);

}  // namespace allot
