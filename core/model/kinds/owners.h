#pragma once

#include <unordered_map>

#include "core/model/kinds/workload.h"

// Finds the workload above a pod's ReplicaSet, Job or ReplicationController.
namespace allot {

/// Whether objects of this kind may stand between a pod and its workload.
bool isIntermediateKind(std::string_view kind);

/// The Deployment, Rollout or DeploymentConfig that a pod's labels show to be above its direct `controller`.
std::optional<Owner> workloadByLabels(const Owner& controller, const Labels& labels);

/// The pod's workload, as far as the pod alone can tell.
Owner ownerByPodAlone(const Pod& pod);

/// The workload of each ReplicaSet, Job and ReplicationController that has been seen.
class PodOwners {
 public:
  /// What the pods of a controller are found under. Empty for a pod whose controller is of another kind.
  static std::string keyOfController(const Pod& pod);
  static std::string keyOf(const ObjectRef& controller) { return controller.key(); }

  /// Returns whether that says something new of its pods.
  bool note(const Workload& controller);
  void forget(const ObjectRef& controller) { workloads_.erase(keyOf(controller)); }
  void forgetKind(std::string_view kind);

  /// `pod` itself, or a copy with the owner that its controller's owner reference gives.
  PodPtr resolve(PodPtr pod) const;

 private:
  std::unordered_map<std::string, Owner> workloads_;
};

}  // namespace allot
