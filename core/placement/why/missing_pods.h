#pragma once

#include <optional>
#include <vector>

#include "core/admission/quota.h"
#include "core/model/kinds/workload.h"
#include "core/placement/why/explanation.h"

namespace allot {

/// The pods that a workload's controller should have made by now, and has not.
struct MissingPods {
  int64_t count = 0;
  /// So many of them only add to a rollout's surge. Such pods are missing for a moment in every rollout.
  int64_t surge = 0;
  std::vector<Pod> accepted;   ///< Those that the API server would create, in order.
  std::optional<Pod> refused;  ///< The first that it would not. It would refuse all later ones too.
  std::vector<Reason> refusals;
  const Pod* waitsFor = nullptr;  ///< A StatefulSet makes none of them until this pod is ready.
};

/// `pods` are those of the workload that exist. Each accepted pod is charged to `quotas`.
MissingPods missingPodsOf(const Snapshot& snapshot, const Workload& workload, const std::vector<const Pod*>& pods,
                          QuotaUsage& quotas, Gaps& gaps);

/// Whether the workload has fewer pods than its controller wants. It is much quicker than `missingPodsOf`.
bool lacksPods(const Snapshot& snapshot, const Workload& workload, const std::vector<const Pod*>& pods);

/// Why the API server would refuse a pod that is only planned.
std::vector<Reason> refusalsOfPlanned(const Snapshot& snapshot, const Pod& pod, Gaps& gaps);

/// Puts `refusals` in front of what `explanation` says of the pod's way to a node. They must not be empty.
void addRefusals(const std::vector<Reason>& refusals, Explanation& explanation);

}  // namespace allot
