#pragma once

#include "core/admission/applied.h"
#include "core/placement/what_if/placement.h"
#include "core/scheduler/simulation.h"

namespace allot {

/// One request places at most this many pods.
constexpr int64_t kMaxPlaced = 150'000;

struct PlanOptions {
  std::optional<Strategy> strategy;
  std::optional<int64_t> replicas;
  bool max = false;  ///< Add pods for as long as they fit.
  bool explain = false;
  bool hpaMax = false;  ///< A workload that has an HPA gets that HPA's maximum.
};

/// What is done to a cluster. It is a view of its members.
struct Change {
  /// Pods of the snapshot that need a node. Those that have one are evicted first.
  std::vector<const Pod*> displaced;
  std::span<const Workload> workloads;
  std::vector<std::string> drained;
  std::vector<AppliedObject> objects;  ///< The snapshot has them already.
  /// Each seed stands for another way in which the cluster could make the choices that it makes at random.
  uint32_t seed = 0;
  bool withoutSurge = false;  ///< Every rollout deletes its old pods first, which shows whether its end state fits.
};

struct Plan {
  /// First the displaced pods, grouped by workload, then the workloads, and then the owners of preempted pods.
  std::vector<Placement> placements;
  std::vector<Reason> refusedObjects;  ///< Each has an object's key as its subject.
  bool choseAtRandom = false;          ///< Another seed may give another result.
};

/// First places the displaced pods, and then the workloads in order. Each sees those before it, and each goes on
/// whenever another pod has moved.
///
/// `simulation` is one of the snapshot, to which nodes may have been added. It is left as it was, unless this throws.
Plan plan(const Snapshot& snapshot, Simulation& simulation, const Change& change, const PlanOptions& options,
          Gaps& gaps);

}  // namespace allot
