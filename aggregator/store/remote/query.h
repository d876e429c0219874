#pragma once

#include "aggregator/store/remote/store.h"
#include "core/history/points.h"

namespace allot::remote {

/// As history::readPoints, from `store.read`, in whole steps and without percentiles. The question has a step.
std::vector<history::Point> readPoints(const Store& store, const history::Question& question);

}  // namespace allot::remote
