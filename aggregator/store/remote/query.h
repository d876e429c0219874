#pragma once

#include "aggregator/store/remote/store.h"
#include "core/history/points.h"
#include "shared/json/value.h"

namespace allot::remote {

/// Such as `a="b",`, for a selector. A label without a value is left out.
std::string matchers(const ByName<std::string>& labels);
/// For the answer to a range query. `take` gets each finite value, with its series' labels and its time.
void forEachSample(const json::Value& answer, const std::function<void(const json::Value&, Time, double)>& take);

/// As history::readPoints, from `store.read`, in whole steps and without percentiles. The question has a step.
std::vector<history::Point> readPoints(const Store& store, const history::Question& question);

}  // namespace allot::remote
