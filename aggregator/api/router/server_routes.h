#pragma once

#include "aggregator/api/route.h"

namespace allot::api {

/// The routes about the server itself: its probes, its description, and whom it takes the caller for.
Routes serverRoutes();

}  // namespace allot::api
