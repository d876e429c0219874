#pragma once

#include "core/cost/change.h"
#include "shared/json/writer.h"

namespace allot::api {

/// The member `costChange`, which is null without prices.
void writeCostChange(json::Writer& out, const std::optional<CostChange>& change);

}  // namespace allot::api
