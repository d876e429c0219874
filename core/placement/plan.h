#pragma once

#include "core/model/kinds/workload.h"
#include "core/placement/room.h"

namespace allot {

/// One request places at most this many pods.
constexpr int64_t kMaxPlaced = 150'000;

/// Names that don't apply are empty.
struct PodPlacement {
  std::string pod, node, subset;
  Reasons reasons;
};

/// The difference between a workload as it is and as it is asked for.
struct Placement {
  std::string ns;
  Owner identity;
  std::string policy;
  int64_t existing = 0;
  std::vector<PodPlacement> add, remove, pending;
  Notices notes;
  std::optional<Reasons> limitedBy;                  ///< With `max`: what stops one more.
  std::optional<std::vector<std::string>> feasible;  ///< With `explain`: the nodes that its first new pod fits.
};

struct PlanOptions {
  Strategy strategy = Strategy::LeastRequested;
  std::optional<int64_t> replicas;
  bool max = false;  ///< Add pods for as long as they fit.
  bool explain = false;
};

/// Places `displaced` pods of the snapshot anew, then `workloads` in order, each seeing those before. What stays
/// Pending is tried again whenever something else has moved. Displaced pods come back grouped by their workload.
std::vector<Placement> plan(const Snapshot& snapshot, const std::vector<const Pod*>& displaced,
                            const std::vector<Workload>& workloads, const PlanOptions& options, Gaps& gaps);

}  // namespace allot
