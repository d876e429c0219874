#pragma once

#include "core/model/reason.h"
#include "core/model/requests.h"

namespace allot {

/// Appends what the API server's validation finds wrong with a pod's resources. `spec` has its defaults.
void validateResources(const PodResourceSpec& spec, std::vector<Reason>& refusals);

/// A sentence for each valid amount that is hardly meant, such as `memory: 256m`. `spec` is as it was written.
std::vector<std::string> suspiciousValuesIn(const PodResourceSpec& spec);

/// Whether an amount of memory or storage is so small that it was surely written with "m" in place of "Mi".
bool isSuspiciouslyFewBytes(Amount bytes);

}  // namespace allot
