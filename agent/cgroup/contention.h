#pragma once

#include <vector>

#include "agent/cgroup/kernel_file.h"
#include "shared/model/report.h"

namespace allot::cgroup {

/// Sets each cgroup's `cpuContended`: what it gets of `capacity` when all that have processes are busy.
///
/// `cgroups` are in order of path, without the root. `cores` holds the cpuset of each, empty where it has none.
void predictContention(std::vector<CgroupReport>& cgroups, const std::vector<CoreSet>& cores, Millicores capacity);

}  // namespace allot::cgroup
