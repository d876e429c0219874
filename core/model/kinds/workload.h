#pragma once

#include <array>

#include "core/model/snapshot.h"

namespace allot {

/// A pod or a pod template that no API server has seen. Its effective requests are not known until `admit` has applied
/// the LimitRanges and the RuntimeClass.
struct UnadmittedPod {
  Pod pod;
  PodResourceSpec resources;
  std::string runtimeClass;
};

/// Anything that makes pods from a template.
struct Workload : Object {
  /// A cluster's Deployments and StatefulSets are watched. The others come only from files.
  static constexpr std::array<std::string_view, 7> kKinds{
      "CronJob", "DaemonSet", "Deployment", "Job", "ReplicaSet", "ReplicationController", "StatefulSet"};

  /// One template and its replicas. Only a Volcano Job has several, and names them.
  struct Task {
    std::string name;
    UnadmittedPod podTemplate;
    int64_t replicas = 1;
    std::optional<int64_t> minAvailable;
  };

  std::vector<Task> tasks;
  Selector selector;
  bool gang = false;
  std::optional<int64_t> minAvailable;
  std::string manager;    ///< The field manager of `replicas`.
  bool inactive = false;  ///< In a dump: another workload owns it, or it isn't running.

  /// What its pods have as their owner.
  Owner identity() const { return {meta.kind, meta.name}; }
};

/// A workload of which only the name is known.
Workload workloadNamed(std::string ns, Owner identity);

/// The workloads of one kind. There are none of a kind that is not in `Workload::kKinds`.
Known<Workload> workloadsOfKind(const Snapshot& snapshot, std::string_view kind);

/// Adds the tolerations that the DaemonSet controller gives its pods.
ConstraintsPtr withDaemonTolerations(const Constraints& constraints);
/// Whether the DaemonSet controller would make a pod with these constraints for `node`.
bool runsDaemon(const Constraints& constraints, const Node& node);

}  // namespace allot
