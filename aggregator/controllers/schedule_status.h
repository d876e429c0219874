#pragma once

#include "core/scaling/due.h"

namespace allot {

/// A CronHorizontalPodAutoscaler's `status` as JSON, with its keys in the order in which the API server gives them
/// back.
std::string statusOf(const TrackedSchedule& followed);

}  // namespace allot
