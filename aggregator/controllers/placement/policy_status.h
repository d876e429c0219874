#pragma once

#include <string>

#include "core/placement/policy_report.h"

namespace allot {

/// A ResourcePolicy's `status` as JSON, with its keys in the order in which the API server gives them back.
std::string statusOf(const Policy& policy, const PolicyReport& report);

/// The merge patch that sets `status`, which is JSON.
std::string encodeStatusPatch(const std::string& status);

}  // namespace allot
