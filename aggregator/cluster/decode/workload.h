#pragma once

#include "core/model/kinds/workload.h"
#include "shared/json/value.h"

namespace allot {

constexpr std::string_view kVolcanoGroup = "batch.volcano.sh";

/// `object` is a pod or a template. Throws if its resources are misspelt or misplaced.
UnadmittedPod readUnadmittedPod(Pod pod, const json::Value& object);
Workload readWorkload(const json::Value& object, std::string_view kind, std::string ns);
/// As `readWorkload`, for a cluster's own object. A finished Job makes no more pods, so its template is not kept.
Workload readLiveWorkload(const json::Value& object, std::string_view kind, std::string ns);

/// Whether a ReplicaSet or ReplicationController is only kept for a rollback: it has a controller, and no pods.
bool isRetiredRevision(const json::Value& object);

}  // namespace allot
