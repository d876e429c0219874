#pragma once

#include "shared/model/report.h"

namespace allot::cgroup {

/// Sets the measurement's sums of limits from its cgroups, counting each limit once.
///
/// A pod counts with its own limit, or else with its containers'. Limits above pods only enforce the kubelet's
/// allocatable, and are left out. Elsewhere the topmost limit counts, since it binds all below it.
void sumLimits(Measurement& measurement);

}  // namespace allot::cgroup
