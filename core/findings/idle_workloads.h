#pragma once

#include "core/findings/finding.h"

namespace allot {

/// Whether a finding that no check reports any more still stands, because its workload only has no pod to show it
/// just now. That is so for a CronJob between two runs, and for a Deployment that is scaled to zero. The finding ends
/// with the workload, with a template that is corrected, or with a new pod that doesn't have the problem.
bool standsWithoutPods(const Snapshot& snapshot, const Finding& finding);

}  // namespace allot
