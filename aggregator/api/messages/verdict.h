#pragma once

#include "core/model/gaps.h"
#include "shared/json/writer.h"

namespace allot::api {

/// The members `verdict`, `fits` and `unknown`. `fits` is what the simulation has found.
void writeVerdictFields(json::Writer& out, const Gaps& gaps, bool fits);

}  // namespace allot::api
