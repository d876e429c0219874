#include "aggregator/cluster/decode/workload.h"

#include <functional>

#include "aggregator/cluster/decode/acceptance.h"
#include "aggregator/cluster/decode/admission.h"
#include "aggregator/cluster/decode/constraints.h"
#include "aggregator/cluster/decode/decode.h"
#include "aggregator/cluster/decode/resources.h"
#include "aggregator/cluster/decode/schedule.h"
#include "aggregator/cluster/decode/scheduling.h"
#include "aggregator/cluster/decode/template_hash.h"
#include "aggregator/cluster/decode/update_strategy.h"
#include "aggregator/cluster/decode/volumes.h"
#include "aggregator/cluster/decode/workload_status.h"
#include "shared/base/error.h"
#include "shared/model/fields.h"

namespace allot {
namespace {

int64_t replicasOf(const json::Value& spec, std::string_view kind) {
  if (kind != "Job" && kind != "CronJob") return readCount(spec["replicas"]).value_or(1);
  const int64_t parallelism = readCount(spec["parallelism"]).value_or(1);
  return spec["suspend"].boolean() ? 0 : std::min(parallelism, readCount(spec["completions"]).value_or(parallelism));
}

/// Any controller of a ReplicaSet counts. Many operators run Jobs as chores, so of a Job's only a CronJob does.
std::optional<Owner> controllerOfWorkload(const json::Value& metadata, std::string_view kind) {
  for (const auto& reference : metadata["ownerReferences"].items()) {
    if (!reference["controller"].boolean()) continue;
    Owner owner{reference["kind"].string(), reference["name"].string()};
    if (kind == "ReplicaSet" || kind == "ReplicationController" || (kind == "Job" && owner.kind == "CronJob"))
      return owner;
  }
  return std::nullopt;
}

std::string_view controllerKindOfPods(std::string_view kind) {
  if (kind == "Deployment" || kind == "Rollout") return "ReplicaSet";
  if (kind == "DeploymentConfig") return "ReplicationController";
  return kind == "CronJob" ? "Job" : kind;
}

Pod readPlannedPod(const Workload& workload, const json::Value& podTemplate) {
  Pod pod{.ns = workload.meta.ns,
          .node = podTemplate["spec"]["nodeName"].string(),
          .labels = readPodLabels(podTemplate["metadata"]),
          .owner = workload.controller.value_or(workload.identity()),
          .planned = true};
  readScheduling(podTemplate, pod);
  pod.accepted = readAcceptedTypes(podTemplate["metadata"]);
  pod.scheduling.controllerKind = controllerKindOfPods(workload.meta.kind);
  pod.scheduling.controllerName = pod.scheduling.controllerKind == workload.meta.kind ? workload.meta.name : "";
  if (workload.meta.kind == "DaemonSet") pod.constraints = withDaemonTolerations(*pod.constraints);
  return pod;
}

Workload::Task readTask(const Workload& workload, const json::Value& podTemplate, int64_t replicas) {
  return {"", readUnadmittedPod(readPlannedPod(workload, podTemplate), podTemplate), replicas};
}

Workload::Task taskWithoutTemplate(const Workload& workload, int64_t replicas) {
  json::Parser parser;
  const json::Value nothing = parser.parse("{}");
  return {"", {.pod = readPlannedPod(workload, nothing), .admission = readAdmissionFields(nothing)}, replicas};
}

void changeConstraints(Workload::Task& task, const std::function<void(Constraints&)>& change) {
  auto constraints = std::make_shared<Constraints>(*task.podTemplate.pod.constraints);
  change(*constraints);
  task.podTemplate.pod.constraints = std::move(constraints);
}

void readVolcanoJob(const json::Value& spec, Workload& workload) {
  workload.gang = true;
  workload.minAvailable = readCount(spec["minAvailable"]);
  for (const auto& value : spec["tasks"].items()) {
    Workload::Task& task =
        workload.tasks.emplace_back(readTask(workload, value["template"], readCount(value["replicas"]).value_or(0)));
    task.name = value["name"] ? value["name"].string() : fmt::format("default{}", workload.tasks.size() - 1);
    task.minAvailable = readCount(value["minAvailable"]);
    task.podTemplate.pod.labels.set("volcano.sh/task-spec", task.name);
    task.podTemplate.pod.labels.set("volcano.sh/job-name", workload.meta.name);
    if (value["template"]["spec"]["schedulerName"]) continue;
    changeConstraints(task, [&](Constraints& constraints) {
      constraints.schedulerName = spec["schedulerName"] ? spec["schedulerName"].string() : "volcano";
    });
  }
}

Selector readWorkloadSelector(const json::Value& spec, std::string_view kind) {
  if (kind != "ReplicationController" && kind != "DeploymentConfig")
    return readLabelSelector(spec["selector"]).value_or(Selector());
  const Labels labels = spec["selector"].stringMap();
  return selectorOf(labels.empty() ? spec["template"]["metadata"]["labels"].stringMap() : labels);
}

void readTemplateAndReplicas(const json::Value& object, Workload& workload) {
  const std::string& kind = workload.meta.kind;
  const json::Value spec = kind == "CronJob" ? object["spec"]["jobTemplate"]["spec"] : object["spec"];
  const bool isBatch = kind == "Job" || kind == "CronJob";
  workload.suspended = isBatch && object["spec"]["suspend"].boolean();
  workload.statesReplicas = isBatch || kind == "DaemonSet" || spec["replicas"];
  workload.selector = readWorkloadSelector(spec, kind);
  const int64_t replicas = workload.suspended ? 0 : replicasOf(spec, kind);
  if (const json::Value reference = spec["workloadRef"]; reference && kind == "Rollout") {
    workload.workloadRef = {reference["kind"].required().string(), reference["name"].required().string()};
    workload.tasks.push_back(taskWithoutTemplate(workload, replicas));
    return;
  }
  Pod& pod = workload.tasks.emplace_back(readTask(workload, spec["template"], replicas)).podTemplate.pod;
  if (const json::Value claims = spec["volumeClaimTemplates"]) pod.volumes = withClaimTemplates(pod.volumes, claims);
  hashTemplate(object, spec["template"], workload);
}

void readOrdinals(const json::Value& spec, Workload& workload) {
  constexpr std::array<std::string_view, 2> kPodManagementPolicies{"OrderedReady", "Parallel"};
  const json::Value policy = spec["podManagementPolicy"];
  workload.startsInOrder = policy.text().empty() || readEnum<int>(policy, kPodManagementPolicies) == 0;
  workload.firstOrdinal = readCount(spec["ordinals"]["start"]).value_or(0);
}

FixedFields readFixedFields(const json::Value& spec) {
  FixedFields fixed{.serviceName = spec["serviceName"].string()};
  for (const json::Value& claim : spec["volumeClaimTemplates"].items()) {
    for (const std::string_view part : {"labels", "annotations"})
      fixed.claimMetadata.push_back(claim["metadata"][part].stringMap());
  }
  return fixed;
}

Workload readIdentity(const json::Value& object, std::string_view kind, std::string ns) {
  const json::Value metadata = object["metadata"];
  Workload workload = workloadNamed(std::move(ns), {std::string(kind), readNameOrPrefix(metadata)});
  workload.controller = controllerOfWorkload(metadata, kind);
  workload.accepted = readAcceptedTypes(metadata);
  // In a dump, a Job or CronJob without pods is one that isn't running.
  const bool isBatch = kind == "Job" || kind == "CronJob";
  const bool isOwnedReplicaSet = kind == "ReplicaSet" && !metadata["ownerReferences"].items().empty();
  workload.inactive = isBatch ? static_cast<bool>(metadata["uid"]) : workload.controller || isOwnedReplicaSet;
  return workload;
}

Workload readFinishedJob(const json::Value& object, std::string ns) {
  Workload job = readIdentity(object, "Job", std::move(ns));
  job.tasks.push_back(taskWithoutTemplate(job, 0));
  job.status = {.finished = true, .podsStillWanted = 0};
  return job;
}

}  // namespace

UnadmittedPod readUnadmittedPod(Pod pod, const json::Value& object) {
  const json::Value spec = object.required()["spec"];
  checkSpelling(spec.required());
  return {std::move(pod), readResourceSpec(spec, object["status"]), spec["runtimeClassName"].string(),
          readAdmissionFields(object)};
}

Workload readWorkload(const json::Value& object, std::string_view kind, std::string ns) {
  // History keeps no spec of a finished Job.
  if (kind == "Job" && !object["spec"] && showsFinishedJob(object["status"]))
    return readFinishedJob(object, std::move(ns));
  Workload workload = readIdentity(object, kind, std::move(ns));
  if (kind != "Job" && kind != "CronJob") workload.manager = managerOf(object, "replicas");
  if (object["apiVersion"].text().starts_with(kVolcanoGroup)) {
    readVolcanoJob(object["spec"], workload);
    return workload;
  }
  readTemplateAndReplicas(object, workload);
  readUpdateStrategy(object, workload);
  if (kind == "StatefulSet") {
    readOrdinals(object["spec"], workload);
    workload.fixedFields = readFixedFields(object["spec"]);
  }
  workload.status = readWorkloadStatus(object, kind);
  return workload;
}

Workload readLiveWorkload(const json::Value& object, std::string_view kind, std::string ns) {
  if (kind == "Job" && showsFinishedJob(object["status"])) return readFinishedJob(object, std::move(ns));
  return readWorkload(object, kind, std::move(ns));
}

bool isRetiredRevision(const json::Value& object) {
  return object["spec"]["replicas"].integer() == 0 && object["status"]["replicas"].integer().value_or(0) == 0 &&
         controllerOfWorkload(object["metadata"], "ReplicaSet");
}

}  // namespace allot
