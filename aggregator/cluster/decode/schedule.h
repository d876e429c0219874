#pragma once

#include "core/model/kinds/schedule.h"
#include "shared/json/value.h"

namespace allot {

/// A CronHorizontalPodAutoscaler with its status. Throws, naming the field, on anything wrong or unknown in its spec.
Schedule readSchedule(const json::Value& object);
Hpa readHpa(const json::Value& object);

/// The field manager that owns `spec.FIELD`. If Allot shares it with another, it is the other. It is empty if the
/// object doesn't say.
std::string managerOf(const json::Value& object, const std::string& field);

}  // namespace allot
