#pragma once

#include "core/model/kinds/workload.h"
#include "shared/json/value.h"

namespace allot {

/// Sets `update` and `unmodelled` by the rules of the workload's kind. `object` is the whole workload.
void readUpdateStrategy(const json::Value& object, Workload& workload);

}  // namespace allot
