#include "core/findings/cpu_weight.h"

#include <algorithm>
#include <cmath>

namespace allot {

static constexpr int64_t kMinShares = 2;
static constexpr int64_t kMaxShares = 262144;

int64_t sharesFor(Millicores request) {
  const int64_t millicores = std::min(request.value, kMaxShares);  // So that the product can't overflow.
  return std::clamp(millicores * 1024 / 1000, kMinShares, kMaxShares);
}

CpuWeights weightsFor(int64_t shares) {
  // The parabola in log2(shares) that takes 2, 1024 and 262144 to weights of 1, 100 and 10000.
  const double bits = std::log2(static_cast<double>(shares));
  const double exponent = (bits - 1) * (bits + 126) / 612;
  return {.linear = 1 + (shares - kMinShares) * 9999 / (kMaxShares - kMinShares),
          .logarithmic = std::llround(std::ceil(std::pow(10, exponent) - 1e-9))};
}

}  // namespace allot
