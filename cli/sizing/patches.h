#pragma once

#include "shared/json/value.h"
#include "shared/kube/config.h"

// Each takes the `workloads` of an answer. A patch that is not known to work becomes a comment.
namespace allot::cli {

std::string patchCommands(const json::Value& workloads, const kube::ConfigChoice& kube);
std::string kustomizePatches(const json::Value& workloads);
/// The `resources` block of each container that changes, with all its figures. `items` are those of the same answer.
std::string helmBlocks(const json::Value& workloads, const json::Value& items);

/// Such as "shop deployment/web".
std::string describeWorkload(const json::Value& workload);

}  // namespace allot::cli
