#pragma once

#include "core/placement/enforcement.h"
#include "shared/http/message.h"

namespace allot {

/// These requests apply only to the version of the pod that they were made from.

/// Narrows the pod to its subset, records that, and lifts our gate, all at once.
http::Request releaseRequest(const PlacementActions::Release& release, Time time);
http::Request costRequest(const Pod& pod, int64_t cost);
http::Request deleteRequest(const Pod& pod);

std::string pathOf(const Pod& pod);

}  // namespace allot
