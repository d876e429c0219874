#pragma once

#include "core/model/kinds/workload.h"
#include "shared/json/value.h"

namespace allot {

/// The API server counts the changes to a DaemonSet's template in this annotation.
constexpr std::string_view kTemplateGenerationAnnotation = "deprecated.daemonset.template.generation";

/// `object` is the whole workload.
WorkloadStatus readWorkloadStatus(const json::Value& object, std::string_view kind);

/// Whether `condition`, of a workload's status, is one that `readWorkloadStatus` reads.
bool isUsedWorkloadCondition(const json::Value& condition);
/// Whether `status` says that a Job is complete or has failed.
bool showsFinishedJob(const json::Value& status);

}  // namespace allot
