#include "core/placement/autoscaler.h"

#include <algorithm>

namespace allot {

bool runsClusterAutoscaler(const Snapshot& snapshot) {
  // It goes by the workload's whole name. Helm puts a release's name in front, and OpenShift adds "-default".
  const auto isClusterAutoscaler = [](const PodPtr& pod) {
    const std::string& name = pod->owner.name;
    return name == "cluster-autoscaler" || name == "cluster-autoscaler-default" ||
           name.ends_with("-cluster-autoscaler");
  };
  return snapshot.nodesAutoscale || std::ranges::any_of(snapshot.pods(), isClusterAutoscaler);
}

}  // namespace allot
