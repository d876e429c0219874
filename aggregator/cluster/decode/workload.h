#pragma once

#include "core/model/kinds/workload.h"
#include "shared/json/value.h"

namespace allot {

constexpr std::string_view kVolcanoGroup = "batch.volcano.sh";

/// `object` is a pod or a template. Throws if its resources are misspelt or misplaced.
UnadmittedPod readUnadmittedPod(Pod pod, const json::Value& object);
Workload readWorkload(const json::Value& object, std::string_view kind, std::string ns);

}  // namespace allot
