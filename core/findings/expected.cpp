#include "core/findings/expected.h"

#include <algorithm>
#include <cmath>

namespace allot {

static constexpr int64_t kLeastShares = 2, kMaxShares = 262144;

int64_t sharesFor(Millicores request) {
  return std::clamp(std::min(request.value, kMaxShares) * 1024 / 1000, kLeastShares, kMaxShares);
}

std::array<int64_t, 2> weightsFor(int64_t shares) {
  // The parabola in log2(shares) that takes 2, 1024 and 262144 to weights of 1, 100 and 10000.
  const double bits = std::log2(static_cast<double>(shares));
  const double exponent = (bits - 1) * (bits + 126) / 612;
  return {1 + (shares - kLeastShares) * 9999 / (kMaxShares - kLeastShares),
          std::llround(std::ceil(std::pow(10, exponent) - 1e-9))};
}

}  // namespace allot
