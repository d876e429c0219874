#pragma once

#include "core/model/kinds/scheduler.h"
#include "shared/json/value.h"

namespace allot {

/// Works out from a profile's `plugins` which of them run: its filters, scores and preemption, and the unknown ones.
void readSchedulerPlugins(const json::Value& plugins, SchedulerProfile& profile);

}  // namespace allot
