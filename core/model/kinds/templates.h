#pragma once

#include "core/model/kinds/workload.h"

// Which template a pod was made from, and which one its successor would be made from.
namespace allot {

/// The cluster's own object of this kind and name. Null where there is none. Notes an incomplete kind in `gaps`.
const Workload* findWorkload(const Snapshot& snapshot, std::string_view ns, const Owner& identity, Gaps& gaps);

/// Whether `pod`, which is one of its own, has the template of `wanted`, or would be given it in place. A strategy that
/// holds pods back, such as a partition or `OnDelete`, is left to the caller.
/// `admitted` is what admission makes of the template of `wanted`.
bool isUpToDate(const Snapshot& snapshot, const Workload& wanted, const Pod& admitted, const Pod& pod, Gaps& gaps);

/// The template from which the pod's controller would replace it now. Null where only the pod itself can tell.
const UnadmittedPod* currentTemplateOf(const Snapshot& snapshot, const Pod& pod, Gaps& gaps);

/// Gives each Rollout in `applied` the template that its `workloadRef` names, from `applied` or else from the cluster.
/// It appends the cluster's Rollouts that take their template from one of `applied`, because they would roll out too.
void resolveWorkloadRefs(const Snapshot& snapshot, std::vector<Workload>& applied, Gaps& gaps);

/// `rollout` with the template of `holder`, which its `workloadRef` names.
Workload withTemplateOf(Workload rollout, const Workload& holder);

}  // namespace allot
