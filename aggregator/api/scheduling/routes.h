#pragma once

#include "aggregator/api/route.h"

// The routes about where pods go and when workloads scale. Each function gives those of one file.
namespace allot::api {

Routes placementRoutes();
Routes whyRoutes();
Routes policyRoutes();
Routes domainRoutes();
Routes scheduleRoutes();
Routes checkRoutes();
Routes recordRoutes();
Routes releaseRoutes();

}  // namespace allot::api
