#pragma once

#include "core/model/kinds/workload.h"
#include "core/model/reason.h"

namespace allot {

struct AdmittedPod {
  Pod pod;
  std::vector<Reason> refusals;  ///< Why the API server would refuse it, other than for a quota. It gives the first.
};

/// The pod as the API server would admit it, with what its LimitRanges, PriorityClass and RuntimeClass give it.
///
/// A pod that has its effective requests was admitted before. It comes back as it is, unless it is `planned`: it then
/// stands for its own successor, and must pass what can still be checked.
AdmittedPod admit(UnadmittedPod unadmitted, const Snapshot& snapshot, Gaps& gaps);

/// Adds to a workload's template the containers that its running `pods` have beyond the template that they were made
/// from, such as an injected sidecar. Returns their names.
std::vector<std::string> addInjectedContainers(UnadmittedPod& podTemplate, const std::vector<const Pod*>& pods,
                                               const Snapshot& snapshot, Gaps& gaps);

/// A kubelet runs such a pod from a file, whatever the API server thinks of its mirror.
bool isStaticPod(const Pod& pod);

/// The warning that goes with a refusal.
Notice noticeOfRefusal(const Reason& refusal);

}  // namespace allot
