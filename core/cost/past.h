#pragma once

#include "core/cost/ledger.h"
#include "core/cost/past_objects.h"
#include "core/history/series_reader.h"

namespace allot {

/// What [from, until) has cost. Each hour of the clock is worked out by itself, so that ranges add up.
CostReport costOver(const history::SeriesReader& reader, const ObjectsOverTime& objects, Time from, Time until,
                    const CostQuestion& question);

}  // namespace allot
