#pragma once

#include "core/scaling/forecast.h"

namespace allot {

/// Makes a forecast fit for a picture. It adds the firings that are skipped, up to `until`. Of a schedule's firings
/// that have one outcome, it keeps one in each quarter of an hour.
void makeOverview(const Snapshot& snapshot, const Zone& zone, Time from, Time until, std::vector<FiringForecast>& all);

}  // namespace allot
