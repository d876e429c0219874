#pragma once

#include "aggregator/daemon/settings.h"

namespace allot::aggregator {

/// Serves until SIGTERM or SIGINT.
void run(const Settings& settings);

}  // namespace allot::aggregator
