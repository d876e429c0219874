#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/kinds/workload.h"
#include "core/scheduler/simulation.h"

namespace allot {

/// One request places at most this many pods.
constexpr int64_t kMaxPlaced = 150'000;

/// Where one pod goes, leaves from or waits. A name that doesn't apply is empty.
struct PodPlacement {
  std::string pod;
  std::string node;
  std::string subset;
  Reasons reasons;  ///< Why it stays Pending.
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
  Notices notes;
  std::optional<Reasons> limitedBy;                  ///< With `max`: what stops one more pod.
  std::optional<std::vector<std::string>> feasible;  ///< With `explain`: the nodes that its first new pod fits.
};

struct PlanOptions {
  Strategy strategy = Strategy::LeastRequested;
  std::optional<int64_t> replicas;
  bool max = false;  ///< Add pods for as long as they fit.
  bool explain = false;
};

/// First places the `displaced` pods of the snapshot again, and then `workloads` in order. Each sees those before it.
/// A pod that stays Pending is tried again whenever another has moved. Displaced pods come back grouped by workload.
///
/// `simulation` is one of the snapshot, to which nodes may have been added. It is left as it was, unless this throws.
std::vector<Placement> plan(const Snapshot& snapshot, Simulation& simulation, const std::vector<const Pod*>& displaced,
                            const std::vector<Workload>& workloads, const PlanOptions& options, Gaps& gaps);

}  // namespace allot
