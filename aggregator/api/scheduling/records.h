#pragma once

#include "aggregator/store/records/firings.h"
#include "shared/json/writer.h"

namespace allot::api {

/// The members that a past firing shares with one that is still to come.
void writeFiringFields(json::Writer& out, const history::FiringRecord& firing);

}  // namespace allot::api
