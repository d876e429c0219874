#pragma once

#include "shared/base/time.h"

namespace allot::churn {

/// From now on `now()` gives this time, in the whole program.
void setClock(Time time);

}  // namespace allot::churn
