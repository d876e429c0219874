#include "core/findings/idle_workloads.h"

#include <algorithm>

#include "core/findings/check.h"
#include "core/model/kinds/workload.h"

namespace allot {
namespace {

/// `object` is KIND/NAMESPACE/NAME.
const Workload* findWorkloadOf(const Snapshot& snapshot, std::string_view object) {
  const auto parts = split(object, '/');
  return parts.size() == 3 ? workloadsOfKind(snapshot, parts[0]).seenSoFar().find(parts[1], parts[2]) : nullptr;
}

bool hasUnfinishedPod(const Snapshot& snapshot, const Workload& workload) {
  const Owner identity = workload.identity();
  return std::ranges::any_of(snapshot.podsIn(workload.meta.ns),
                             [&](const PodPtr& pod) { return pod->owner == identity && !pod->finished(); });
}

/// False also where the template lacks the container, which a webhook may add.
bool templateHasWhatWasMissing(const Workload::Task& task, const Finding& finding) {
  PodResourceSpec spec = task.podTemplate.resources;
  applyDefaults(spec, {});
  const EffectiveRequests pod = effectiveRequestsOf(spec);
  const auto container = std::ranges::find(pod.containers, finding.subject.container, &Container::name);
  if (container == pod.containers.end()) return false;
  const auto lacks = finding.type == "missing-limits" ? isUnbounded : lacksRequest;
  return !lacks(pod, *container, kCpu) && !lacks(pod, *container, kMemory);
}

}  // namespace

bool standsWithoutPods(const Snapshot& snapshot, const Finding& finding) {
  // The other findings about a workload are about the state of its pods, and so end with those.
  if (finding.type != "missing-limits" && finding.type != "missing-requests") return false;
  const Workload* workload = findWorkloadOf(snapshot, finding.subject.object);
  if (workload == nullptr || workload->status.finished || hasUnfinishedPod(snapshot, *workload)) return false;
  return std::ranges::none_of(workload->tasks,
                              [&](const Workload::Task& task) { return templateHasWhatWasMissing(task, finding); });
}

}  // namespace allot
