#pragma once

#include "aggregator/api/route.h"

// The routes that read or add to the history. Each function gives those of one file.
namespace allot::api {

Routes historyRoutes();
Routes diffRoutes();
Routes usageRoutes();
Routes storageRoutes();
Routes contentionRoutes();
Routes notificationRoutes();
Routes killRoutes();
Routes findingRoutes();
Routes reportRoutes();

}  // namespace allot::api
