#include "core/placement/controllers/prototype.h"

#include <fmt/core.h>

#include "core/model/kinds/templates.h"
#include "core/model/notice_codes.h"
#include "core/placement/split.h"

namespace allot {
namespace {

/// The label by which a controller tells its revisions apart. Empty where it has none.
std::string_view revisionLabelOf(std::string_view kind) {
  if (kind == "Deployment") return "pod-template-hash";
  if (kind == "Rollout") return "rollouts-pod-template-hash";
  return kind == "StatefulSet" || kind == "DaemonSet" || kind == "CloneSet" ? "controller-revision-hash" : "";
}

/// Affinities, spread constraints and policies may select by the labels that a controller adds.
void addControllerLabels(const Workload& workload, Prototype& prototype) {
  Pod& pod = prototype.admitted.pod;
  if (workload.meta.kind == "Job" && !workload.gang) {
    for (const char* key : {"job-name", "batch.kubernetes.io/job-name"})
      pod.labels.addMissing({{key, workload.meta.name}});
  }
  const std::string key(revisionLabelOf(workload.meta.kind));
  if (key.empty()) return;
  if (prototype.current.empty()) {
    pod.labels.addMissing({{key, workload.meta.name + "-new"}});
    return;
  }
  const Pod& sibling = *prototype.current.front();
  if (const std::string* revision = lookup(sibling.labels, key)) pod.labels.addMissing({{key, *revision}});
  pod.scheduling.controllerName = sibling.scheduling.controllerName;
}

}  // namespace

Prototype prototypeOf(const Snapshot& snapshot, const Workload& workload, const Workload::Task& task,
                      const std::vector<const Pod*>& pods, Gaps& gaps, Notices& notes) {
  UnadmittedPod podTemplate = task.podTemplate;
  // A real pod stands for the template where it was given itself, or where its workload is of an unknown kind.
  if (podTemplate.pod.effective != nullptr) {
    if (!podTemplate.pod.uid.empty()) podTemplate.pod = replacementOf(podTemplate.pod);
    podTemplate.pod.planned = true;
    return {admit(std::move(podTemplate), snapshot, gaps), pods};
  }

  Prototype prototype{admit(podTemplate, snapshot, gaps)};
  for (const Pod* pod : pods) {
    const bool isCurrent = isUpToDate(snapshot, workload, prototype.admitted.pod, *pod, gaps);
    (isCurrent ? prototype.current : prototype.outdated).push_back(pod);
  }
  const std::vector<std::string> injected =
      pods.empty() ? std::vector<std::string>() : addInjectedContainers(podTemplate, pods, snapshot, gaps);
  if (!injected.empty()) {
    prototype.admitted = admit(std::move(podTemplate), snapshot, gaps);
    notes.push_back(
        {notice::kInjectedContainer, std::nullopt,
         fmt::format("its pods have more containers than its template, and new pods are counted with them: {}",
                     join(injected, ", "))});
  }
  for (const Reason& refusal : prototype.admitted.refusals) addOnce(notes, noticeOfRefusal(refusal));
  addControllerLabels(workload, prototype);
  return prototype;
}

}  // namespace allot
