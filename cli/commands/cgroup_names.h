#pragma once

#include <string>
#include <string_view>

#include "shared/json/value.h"

namespace allot::cli {

/// What an operator calls an item of /api/v1/cgroups, when it is shown below the cgroup at `parentPath`. With an empty
/// `parentPath`, the name stands by itself.
std::string cgroupName(const json::Value& cgroup, std::string_view parentPath);

}  // namespace allot::cli
