#pragma once

#include "core/model/kinds/domain.h"
#include "core/model/kinds/policy.h"

// The notices that go with an answer about where a pod would run. Each function adds only those that are not there yet.
namespace allot {

/// One for each thing that the pod relies on and the scheduler plugins leave out, such as volumes.
void noteUnmodelled(const Pod& pod, Notices& notices);
/// What is wrong with the policy that governs the pod, and each other policy that selects the pod too.
void notePolicyProblems(const Index<Policy>& policies, const Policy& policy, const Pod& pod, Notices& notices);

/// Whether the pod names a scheduler other than the stock one, and no domain says that it serves that name.
bool hasUnknownScheduler(const std::vector<Domain>& domains, const Pod& pod);

}  // namespace allot
