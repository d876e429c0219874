#pragma once

#include "core/model/pod.h"

namespace allot {

/// A pod that needs a node. It is a view of its arguments.
struct PodToPlace {
  const Pod& pod;
  /// These count, and not the pod's own. A policy narrows them to one subset.
  const ConstraintsPtr& constraints;

  PodToPlace(const Pod& itself) : pod(itself), constraints(itself.constraints) {}
  PodToPlace(const Pod& itself, const ConstraintsPtr& instead) : pod(itself), constraints(instead) {}

  /// A pod that has `nodeName` never meets the scheduler. Only the kubelet's own checks apply to it.
  bool bypassesScheduler() const { return !pod.node.empty(); }
};

}  // namespace allot
