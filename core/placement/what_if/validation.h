#pragma once

#include "core/model/kinds/workload.h"
#include "core/model/reason.h"

namespace allot {

/// Why the API server would refuse the workload object itself. `live` is the one that it would replace, if any.
std::optional<Reason> validationErrorOf(const Workload& workload, const Workload* live);

}  // namespace allot
