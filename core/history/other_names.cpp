#include "core/history/other_names.h"

#include <fmt/core.h>

#include "core/history/series.h"
#include "core/model/kinds/owners.h"

namespace allot::history {

std::string otherWorkloadName(const Owner& stored, std::string_view pod, const std::function<Labels()>& labelsOfPod) {
  // A controller names its pods after itself, and adds a random suffix.
  const std::string_view controller = pod.substr(0, pod.rfind('-'));
  if (stored.kind == "Rollout") return fmt::format("ReplicaSet/{}", controller);
  if (stored.kind == "DeploymentConfig") return fmt::format("ReplicationController/{}", controller);
  if (stored.kind == "CronJob") return fmt::format("Job/{}", controller);
  if (stored.kind != "ReplicaSet" && stored.kind != "ReplicationController") return "";
  const std::optional<Owner> workload = workloadByLabels(stored, labelsOfPod());
  return workload ? workload->kind + "/" + workload->name : "";
}

bool isOtherName(std::string_view otherName, std::string_view wanted) {
  const size_t slash = otherName.find('/');
  return slash != std::string_view::npos && isWorkload(otherName.substr(0, slash), otherName.substr(slash + 1), wanted);
}

}  // namespace allot::history
