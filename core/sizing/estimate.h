#pragma once

#include <string>

#include "core/model/kinds/sizing_policy.h"
#include "core/sizing/daily_usage.h"

// From a container's history to its figures. docs/sizing.md states the rule, and docs/performance.md its back-test.
namespace allot {

struct Estimate {
  Amount request, limit;
  Amount p95, peak;
  bool lowerBound = false;  ///< A limit cut its use short, so it may need more.
  std::string why;
};

/// The factor on each margin. It is 1 for the normal risk.
double cautionFor(Risk risk);

/// `history` has samples.
Estimate estimateCpu(const UsageHistory& history, double caution);
Estimate estimateMemory(const UsageHistory& history, double caution);

/// Rounded up to three significant digits of a millicore or a mebibyte.
Amount roundedUp(std::string_view resource, double amount);
inline double approximately(Amount amount) { return static_cast<double>(amount.value); }

}  // namespace allot
