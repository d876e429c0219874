#pragma once

#include "core/model/kinds/workload.h"

namespace allot {

/// The pod as the API server would admit it, with the defaults of its namespace's LimitRanges and of its RuntimeClass.
/// Adds to `objections` each reason for which the API server would refuse it.
Pod admit(UnadmittedPod unadmitted, const Snapshot& snapshot, Gaps& gaps, Notices& objections);

}  // namespace allot
