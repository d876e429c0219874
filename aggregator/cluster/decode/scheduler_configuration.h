#pragma once

#include "core/model/kinds/scheduler.h"
#include "shared/json/value.h"

namespace allot {

/// Like kube-scheduler, it refuses unknown fields and values that are out of range. A plugin that it doesn't know is no
/// error, since the cluster may run a scheduler that has it.
SchedulerConfiguration readSchedulerConfiguration(const json::Value& object);

}  // namespace allot
