#pragma once

#include "core/model/kinds/domain.h"
#include "core/model/kinds/policy.h"
#include "core/scheduler/simulation.h"

// The notices that go with an answer about where a pod would run. Each function adds only those that are not there yet.
namespace allot {

/// What is wrong with the policy that governs the pod, and each other policy that selects the pod too.
void notePolicyProblems(const Index<Policy>& policies, const Policy& policy, const Pod& pod, Notices& notices);

/// Whether neither a profile of kube-scheduler nor a domain serves the pod's scheduler name. Files that show no Volcano
/// at all are no proof that it isn't there, so for them its usual name is known.
bool hasUnknownScheduler(const Snapshot& snapshot, const Simulation& simulation, const std::vector<Domain>& domains,
                         const Pod& pod);

}  // namespace allot
