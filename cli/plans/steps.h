#pragma once

#include "cli/session/view.h"

namespace allot::cli {

/// For each kind of plan that has steps.
View stepView();
/// What the plan comes to, what blocks it and what is unknown. None is escaped.
std::vector<std::string> remarksOnPlan(const json::Value& answer);

}  // namespace allot::cli
