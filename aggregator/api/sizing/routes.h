#pragma once

#include "aggregator/api/route.h"

namespace allot::api {

Routes recommendationRoutes();

}  // namespace allot::api
