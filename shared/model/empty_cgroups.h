#pragma once

#include <vector>

#include "shared/model/report.h"

namespace allot {

/// gVisor makes a cgroup for each container of a pod, and then runs them all in the sandbox's. This takes the zeros out
/// of such placeholders, so that their containers' use is unknown.
void clearPlaceholders(std::vector<CgroupReport>& cgroups);
/// Whether `clearPlaceholders` has taken it for one.
bool isPlaceholder(const CgroupReport& cgroup);

/// Agents of release 0.1.0 don't say which cgroups have processes, and take them all for rivals. Where one of those may
/// have been empty, every `cpuContended` on the node is too low, and this takes them out.
void clearDoubtfulContention(std::vector<CgroupReport>& cgroups);

}  // namespace allot
