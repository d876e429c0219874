#pragma once

#include "core/model/kinds/builtin.h"
#include "core/model/snapshot.h"
#include "core/placement/why/explanation.h"

namespace allot {

/// The Events of pods, by NAMESPACE/NAME of the pod.
class PodEvents {
 public:
  /// `snapshot` must outlive it. Where the snapshot's Events are incomplete, so are these.
  explicit PodEvents(const Snapshot& snapshot);
  /// Oldest first. Those of an earlier pod of the same name are left out.
  std::vector<const PodEvent*> of(const Pod& pod) const;

 private:
  ByName<std::vector<const PodEvent*>> byPod_;
};

/// Whether only its Events can tell if the pod is starting or stuck.
bool isBeingSetUp(const Pod& pod);

/// What keeps a pod that has a node from running. Empty for one that is starting, is running or has succeeded.
std::optional<Reason> startFailureOf(const Snapshot& snapshot, const PodEvents& events, const Pod& pod, Gaps& gaps);

Explanation explainBoundPod(const Snapshot& snapshot, const PodEvents& events, const Pod& pod);

}  // namespace allot
