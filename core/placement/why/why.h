#pragma once

#include "core/model/snapshot.h"
#include "core/placement/why/explanation.h"

namespace allot {

/// Why one pod doesn't run, or that it does. It reads the pod's Events from the snapshot.
Explanation explain(const Snapshot& snapshot, const Pod& pod);

}  // namespace allot
