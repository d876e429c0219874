#pragma once

#include "aggregator/api/route.h"

// The routes that show nodes, pods and their resources. Each function gives those of one file.
namespace allot::api {

Routes nodeRoutes();
Routes podRoutes();
Routes extendedResourceRoutes();
Routes metricRoutes();

}  // namespace allot::api
