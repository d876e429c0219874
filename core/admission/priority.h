#pragma once

#include "core/model/kinds/admission.h"
#include "core/model/reason.h"
#include "core/model/snapshot.h"

// The admission plugin Priority.
namespace allot {

/// Gives the pod the priority and the preemption policy of its PriorityClass, or of the cluster's default one.
/// `stated` is null for a pod that replaces one whose template is not known.
void applyPriorityClass(Pod& pod, const AdmissionFields* stated, const Snapshot& snapshot, Gaps& gaps,
                        std::vector<Reason>& refusals);

/// Whether the pod names a class that could not be read, and a high priority might get it a node by preemption.
bool mightPreemptWithUnreadClass(const Pod& pod, const Snapshot& snapshot);

}  // namespace allot
