#pragma once

#include <string>
#include <vector>

#include "cli/print/table.h"
#include "shared/json/value.h"

// The answer of `place`, for a terminal and as CSV.
namespace allot::cli {

std::string placementTable(const json::Value& items, const Terminal& terminal);
/// What is said about the drain, about new nodes, and about what is unknown.
std::string placementFooter(const json::Value& answer, const Terminal& terminal);
std::string verdictLine(const json::Value& answer, const Terminal& terminal);
std::string placementCsv(const json::Value& items);

// The words that the table and the pull request's comment share. None is escaped.

/// "yes", "no" or "unknown".
std::string_view verdictIn(const json::Value& answer);
/// Such as "shop/deployment/web".
std::string workloadName(const json::Value& workload);
/// False for an entry of `pending` that admission or its controller never makes.
bool isCreated(const json::Value& pod);
/// One sentence for each distinct reason why pods of the workload don't run, and one if its rollout sticks.
std::vector<std::string> problemsOf(const json::Value& workload);
/// Sentences about a rollout that completes, and about how many more fit.
std::vector<std::string> remarksOnWorkload(const json::Value& workload);
std::vector<std::string> blockersIn(const json::Value& answer);
/// Sentences about drained, held and new nodes, and about the change in cost.
std::vector<std::string> remarksOnNodes(const json::Value& answer);

}  // namespace allot::cli
