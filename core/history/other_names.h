#pragma once

#include <functional>

#include "core/model/pod.h"

namespace allot::history {

/// A second name, as KIND/NAME, under which the history of `pod` is found. Empty where it has none.
///
/// Earlier releases stored a Rollout's pods under its ReplicaSets, and a DeploymentConfig's under its
/// ReplicationControllers. They took a Job for a CronJob's by the look of its name. Both names lead to such history.
/// `labelsOfPod` is called only where the labels decide.
std::string otherWorkloadName(const Owner& stored, std::string_view pod, const std::function<Labels()>& labelsOfPod);

/// As `isWorkload`, for a name that `otherWorkloadName` has given.
bool isOtherName(std::string_view otherName, std::string_view wanted);

}  // namespace allot::history
