#pragma once

#include "core/model/snapshot.h"

namespace allot {

/// Whether a pod of the cluster autoscaler can be seen, or the operator has said that nodes autoscale.
bool runsClusterAutoscaler(const Snapshot& snapshot);

}  // namespace allot
