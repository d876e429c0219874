#pragma once

#include "aggregator/api/route.h"

namespace allot::api {

Routes planRoutes();

}  // namespace allot::api
