#pragma once

#include "core/model/kinds/workload.h"
#include "shared/json/value.h"

namespace allot {

/// Sets the hashes of `workload`. `object` is the whole workload, and `podTemplate` the template in it.
void hashTemplate(const json::Value& object, const json::Value& podTemplate, Workload& workload);

}  // namespace allot
