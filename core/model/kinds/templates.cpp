#include "core/model/kinds/templates.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/model/kinds/template_match.h"
#include "core/model/notice_codes.h"

namespace allot {
namespace {

/// The ReplicaSet, Job or ReplicationController between a pod and its workload.
std::optional<Owner> intermediateControllerOf(const Pod& pod) {
  Owner controller{pod.scheduling.controllerKind, pod.scheduling.controllerName};
  if (controller.name.empty() || controller == pod.owner) return std::nullopt;
  return controller;
}

/// Its template never changes, so one that has been seen is good even if its kind's list fails now.
const Workload* findIntermediateController(const Snapshot& snapshot, const Pod& pod) {
  const std::optional<Owner> controller = intermediateControllerOf(pod);
  return controller ? workloadsOfKind(snapshot, controller->kind).seenSoFar().find(pod.ns, controller->name) : nullptr;
}

void noteIntermediateKind(const Snapshot& snapshot, const Pod& pod, Gaps& gaps) {
  if (const std::optional<Owner> controller = intermediateControllerOf(pod))
    workloadsOfKind(snapshot, controller->kind).notingGap(gaps);
}

/// The workload itself, or the one that its `workloadRef` names. Either may be null.
const Workload* holderOfTemplate(const Snapshot& snapshot, const Workload* workload, Gaps& gaps) {
  if (workload == nullptr || !workload->workloadRef) return workload;
  return findWorkload(snapshot, workload->meta.ns, *workload->workloadRef, gaps);
}

const std::string* revisionMarkOf(const Pod& pod, std::string_view kind) {
  if (kind == "DaemonSet") return lookup(pod.labels, "pod-template-generation");
  if (kind == "Rollout") return lookup(pod.labels, "rollouts-pod-template-hash");
  if (kind == "DeploymentConfig")
    return pod.scheduling.controllerName.empty() ? nullptr : &pod.scheduling.controllerName;
  return lookup(pod.labels, "controller-revision-hash");
}

/// Whether the pod is of the current template of `live`, where the status says.
std::optional<bool> hasCurrentRevision(const Workload& live, const Pod& pod) {
  if (live.status.allUpdated || pod.planned) return true;
  const std::string& revision = live.status.updateRevision;
  const std::string* mark = revisionMarkOf(pod, live.meta.kind);
  if (live.status.stale || revision.empty() || mark == nullptr) return std::nullopt;
  return revision == *mark || revision.ends_with("-" + *mark);  // A CloneSet may leave its own name out of the label.
}

/// Whether applying `wanted` would leave the pods of the template of `live` where they are.
bool keepsTemplate(const Workload& wanted, const Workload& live) {
  if (!wanted.templateHash || !live.templateHash)
    return areModelledAlike(wanted.tasks.front().podTemplate, live.tasks.front().podTemplate);
  if (wanted.update.inPlace && wanted.fixedHash == live.fixedHash) return true;
  return wanted.templateHash == live.templateHash || wanted.templateHash == live.appliedHash;
}

bool looksUpToDate(const Snapshot& snapshot, const Workload& wanted, const Pod& admitted, const Pod& pod) {
  const std::string* taskName = lookup(admitted.labels, "volcano.sh/task-spec");
  const auto task =
      taskName == nullptr ? wanted.tasks.end() : std::ranges::find(wanted.tasks, *taskName, &Workload::Task::name);
  const UnadmittedPod& podTemplate = (task == wanted.tasks.end() ? wanted.tasks.front() : *task).podTemplate;
  if (!wanted.update.inPlace) return couldComeFrom(podTemplate, pod, snapshot.node(pod.node));

  UnadmittedPod fixedPart = podTemplate;
  fixedPart.pod.labels = SharedLabels();
  for (auto& container : fixedPart.resources.containers) {
    if (container.role == Role::App) container.image.clear();
  }
  return couldComeFrom(fixedPart, pod, snapshot.node(pod.node));
}

/// A partition keeps a pod at its revision even when the pod is replaced.
bool isHeldByPartition(const Workload& workload, const Pod& pod) {
  const int64_t held = workload.update.partition.roundedUp(workload.tasks.front().replicas);
  if (held == 0) return false;
  if (workload.meta.kind != "StatefulSet") return hasCurrentRevision(workload, pod) != true;
  const std::optional<int64_t> ordinal = parseInteger(std::string_view(pod.name).substr(pod.name.rfind('-') + 1));
  return ordinal && *ordinal - workload.firstOrdinal < held;
}

std::string keyOfWorkload(std::string_view ns, const Owner& identity) {
  return fmt::format("{}/{}/{}", ns, identity.kind, identity.name);
}

}  // namespace

const Workload* findWorkload(const Snapshot& snapshot, std::string_view ns, const Owner& identity, Gaps& gaps) {
  return workloadsOfKind(snapshot, identity.kind).notingGap(gaps).find(ns, identity.name);
}

bool isUpToDate(const Snapshot& snapshot, const Workload& wanted, const Pod& admitted, const Pod& pod, Gaps& gaps) {
  if (wanted.gang) return looksUpToDate(snapshot, wanted, admitted, pod);
  const Workload* live = findWorkload(snapshot, wanted.meta.ns, wanted.identity(), gaps);
  const Workload* holder = holderOfTemplate(snapshot, live, gaps);
  const bool unchanged = holder != nullptr && keepsTemplate(wanted, *holder);
  const std::optional<bool> isCurrent = live == nullptr ? std::nullopt : hasCurrentRevision(*live, pod);
  if (unchanged && isCurrent == true) return true;

  const Workload* replicaSet = findIntermediateController(snapshot, pod);
  if (replicaSet != nullptr && replicaSet->meta.kind == "ReplicaSet" && wanted.templateHash && replicaSet->templateHash)
    return replicaSet->templateHash == (unchanged ? holder->templateHash : wanted.templateHash);
  if (holder != nullptr && isCurrent == true) return false;
  if (unchanged && isCurrent == false) return wanted.update.inPlace && looksUpToDate(snapshot, wanted, admitted, pod);

  // Without its ReplicaSet, a pod of a rollout that is stuck can't be told from one that is done.
  if (replicaSet == nullptr && !isCurrent) noteIntermediateKind(snapshot, pod, gaps);
  const bool mayBeOlder =
      isCurrent == false || (live != nullptr && (live->status.stale || live->status.updatedReplicas));
  if (holder != nullptr && !mayBeOlder) return unchanged;
  // It may be a rollback to this pod's template, but not if the pod looks like the template that is being replaced.
  const bool looksCurrent = holder != nullptr && !isCurrent && !unchanged &&
                            couldComeFrom(holder->tasks.front().podTemplate, pod, snapshot.node(pod.node));
  return !looksCurrent && looksUpToDate(snapshot, wanted, admitted, pod);
}

const UnadmittedPod* currentTemplateOf(const Snapshot& snapshot, const Pod& pod, Gaps& gaps) {
  const Workload* workload = findIntermediateController(snapshot, pod);
  if (workload == nullptr && pod.owner.kind == "CronJob") {
    noteIntermediateKind(snapshot, pod, gaps);
    return nullptr;  // A Job keeps the template that its CronJob had when it was made.
  }
  if (workload == nullptr) {
    workload = findWorkload(snapshot, pod.ns, pod.owner, gaps);
    if (workload == nullptr || !workload->status.allUpdated) noteIntermediateKind(snapshot, pod, gaps);
  }
  if (workload == nullptr || workload->status.finished || isHeldByPartition(*workload, pod)) return nullptr;
  const Workload* holder = holderOfTemplate(snapshot, workload, gaps);
  return holder == nullptr ? nullptr : &holder->tasks.front().podTemplate;
}

Workload withTemplateOf(Workload rollout, const Workload& holder) {
  UnadmittedPod& podTemplate = rollout.tasks.front().podTemplate;
  podTemplate = holder.tasks.front().podTemplate;
  podTemplate.pod.owner = rollout.identity();
  podTemplate.pod.scheduling.controllerName.clear();
  rollout.templateHash = holder.templateHash;
  rollout.appliedHash = holder.appliedHash;
  if (rollout.selector.empty()) rollout.selector = holder.selector;
  return rollout;
}

void resolveWorkloadRefs(const Snapshot& snapshot, std::vector<Workload>& applied, Gaps& gaps) {
  ByName<size_t> positions;
  for (size_t i = 0; i < applied.size(); ++i) {
    if (!applied[i].gang) positions[keyOfWorkload(applied[i].meta.ns, applied[i].identity())] = i;
  }
  for (const Workload& rollout : workloadsOfKind(snapshot, "Rollout").seenSoFar()) {
    if (!rollout.workloadRef || positions.contains(keyOfWorkload(rollout.meta.ns, rollout.identity()))) continue;
    if (positions.contains(keyOfWorkload(rollout.meta.ns, *rollout.workloadRef))) applied.push_back(rollout);
  }
  for (Workload& rollout : applied) {
    if (!rollout.workloadRef) continue;
    const Owner reference = *rollout.workloadRef;
    const size_t* position = lookup(positions, keyOfWorkload(rollout.meta.ns, reference));
    const Workload* holder =
        position != nullptr ? &applied[*position] : findWorkload(snapshot, rollout.meta.ns, reference, gaps);
    if (holder != nullptr && !holder->workloadRef) {
      rollout = withTemplateOf(rollout, *holder);
      continue;
    }
    gaps.note(attributedTo(rollout.meta.ref(), {notice::kNotModelled, std::nullopt,
                                                fmt::format("its pod template is in the {} {}, which Allot doesn't see",
                                                            reference.kind, reference.name)}));
  }
}

}  // namespace allot
