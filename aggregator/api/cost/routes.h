#pragma once

#include "aggregator/api/route.h"

namespace allot::api {

Routes costRoutes();

}  // namespace allot::api
