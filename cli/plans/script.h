#pragma once

#include "shared/json/value.h"
#include "shared/kube/config.h"

namespace allot::cli {

/// A bash script that carries the plan out with kubectl. Unless the verdict is yes, it refuses to run. `kube` says
/// which cluster the plan was made for.
std::string planScript(const json::Value& answer, const kube::ConfigChoice& kube);

}  // namespace allot::cli
