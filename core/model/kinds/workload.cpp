#include "core/model/kinds/workload.h"

#include <algorithm>

namespace allot {

int64_t UpdateStrategy::unavailableOf(int64_t replicas) const {
  const int64_t count = roundsUnavailableUp ? maxUnavailable.roundedUp(replicas) : maxUnavailable.roundedDown(replicas);
  return count == 0 && surgeOf(replicas) == 0 ? 1 : count;
}

Workload workloadNamed(std::string ns, Owner identity) {
  Workload workload;
  workload.meta = {.kind = std::move(identity.kind), .ns = std::move(ns), .name = std::move(identity.name)};
  return workload;
}

Known<Workload> workloadsOfKind(const Snapshot& snapshot, std::string_view kind) {
  const bool isWorkload = std::ranges::count(Workload::kKinds, kind) > 0;
  return Known<Workload>(snapshot.kindNamed(isWorkload ? kind : ""));
}

ConstraintsPtr withDaemonTolerations(const Constraints& constraints) {
  Constraints all = constraints;
  for (const std::string key : {"not-ready", "unreachable"})
    all.tolerations.push_back({"node.kubernetes.io/" + key, "Exists", "", "NoExecute"});
  for (const std::string key : {"disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"}) {
    all.tolerations.push_back({"node.kubernetes.io/" + key, "Exists", "", "NoSchedule"});
  }
  return std::make_shared<const Constraints>(std::move(all));
}

bool keepsDaemon(const Constraints& constraints, const Node& node) {
  const auto evicts = [&](const Taint& taint) {
    return taint.effect == "NoExecute" && !tolerates(constraints.tolerations, taint);
  };
  return selectsNode(constraints, node.name, node.labels) && std::ranges::none_of(node.taints, evicts);
}

bool runsDaemon(const Constraints& constraints, const Node& node) {
  return selectsNode(constraints, node.name, node.labels) && toleratesAll(constraints.tolerations, node.taints);
}

}  // namespace allot
