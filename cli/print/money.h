#pragma once

#include <string>
#include <vector>

#include "cli/print/table.h"
#include "shared/json/value.h"

namespace allot::cli {

/// Rounded for people: to two places, or to as many as show three digits of a small amount. "-" where it is null.
std::string moneyText(const json::Value& amount);
/// Sentences about the member `costChange` of an answer. There are none where that is null.
std::vector<std::string> remarksOnCost(const json::Value& change);

}  // namespace allot::cli
