#pragma once

#include "core/scheduler/simulation.h"

namespace allot {

/// The pods that kube-scheduler would delete to make room for another.
struct Preemption {
  NodeId node = 0;
  std::vector<const Pod*> victims;  ///< The most important first. Some may be planned, and some terminating already.
};

/// For a pod that fits on no node. Empty where preemption would not help, or the pod may not preempt. The simulation is
/// left as it was. It is quick where no pod has a lower priority. Each `seed` tries the nodes in another order,
/// which decides between equal choices. With 0 that is by name.
std::optional<Preemption> findPreemption(const Snapshot& snapshot, Simulation& simulation, const PodToPlace& pod,
                                         Gaps& gaps, uint32_t seed = 0);

}  // namespace allot
