#pragma once

#include <functional>
#include <map>

#include "core/history/series_reader.h"

namespace allot::history {

/// By how much each of some figures grows in a day.
using Growth = ByName<double>;
using GrowthByGroup = std::map<std::optional<std::string>, Growth>;

/// The same time of day on each of the last 14 days that history has, so that a daily rhythm is no trend. It is empty
/// where those are fewer than three.
std::vector<Time> daysForTrend(Time oldest, Time present);

/// Of the requests on the nodes that matched `selector`, by the value that they had for `label`, and by resource.
GrowthByGroup growthOfNodes(const SeriesReader& reader, const std::vector<Time>& days, const Selector& selector,
                            const std::string& label);
/// Of a namespace's pods, by "pods", "requests.RESOURCE" and "limits.RESOURCE".
Growth growthOfNamespace(const SeriesReader& reader, const std::vector<Time>& days, const std::string& ns);

/// When `left` is used up. Empty where that takes more than a year.
std::optional<Time> runsOutAt(Time present, Amount left, double perDay);

}  // namespace allot::history
