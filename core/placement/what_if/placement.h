#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/kinds/workload.h"
#include "core/model/reason.h"

namespace allot {

/// Where one pod goes, leaves from or waits. A name that doesn't apply is empty.
struct PodPlacement {
  std::string pod;
  std::string node;
  std::string subset;
  Reasons reasons;      ///< Why it stays Pending.
  bool created = true;  ///< False where the API server refuses it, or its controller never gets to it.
};

/// A pod of the cluster that the scheduler would delete to make room.
struct Victim {
  std::string ns, pod, node;
};

/// How far a changed template gets.
struct PlannedRollout {
  UpdateStrategy::Type strategy = UpdateStrategy::Type::None;
  int64_t replicas = 0;
  int64_t updated = 0;  ///< The pods of the new template that get a node.
  bool complete = false;
};

/// The difference between a workload as it is and as it is asked for.
struct Placement {
  std::string ns;
  Owner identity;
  std::string policy;
  int64_t existing = 0;
  std::vector<PodPlacement> add;
  std::vector<PodPlacement> remove;
  std::vector<PodPlacement> pending;
  std::vector<Victim> preempt;
  std::optional<PlannedRollout> rollout;
  /// How many pods it wants and doesn't get. A stuck rollout lacks more than are Pending, and an expendable pod is not
  /// missed.
  int64_t missing = 0;
  Amounts requestsBefore, requestsAfter;
  Notices notes;
  std::optional<Reasons> limitedBy;                  ///< With `max`: what stops one more pod.
  std::optional<std::vector<std::string>> feasible;  ///< With `explain`: the nodes that its first new pod fits.
  ByName<ByName<int64_t>> scores;                    ///< With `explain`: their scores, by node and plugin.

  /// With `max`, a workload fits if at least one more pod does.
  bool fits() const { return missing == 0 && (!limitedBy || !add.empty()); }
};

}  // namespace allot
