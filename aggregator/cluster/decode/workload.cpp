#include "aggregator/cluster/decode/workload.h"

#include <functional>

#include "aggregator/cluster/decode/constraints.h"
#include "aggregator/cluster/decode/decode.h"
#include "aggregator/cluster/decode/resources.h"
#include "aggregator/cluster/decode/schedule.h"
#include "aggregator/cluster/decode/scheduling.h"
#include "shared/base/error.h"
#include "shared/model/fields.h"

namespace allot {
namespace {

int64_t replicasOf(const json::Value& spec, std::string_view kind) {
  if (kind != "Job" && kind != "CronJob") return readCount(spec["replicas"]).value_or(1);
  const int64_t parallelism = readCount(spec["parallelism"]).value_or(1);
  return spec["suspend"].boolean() ? 0 : std::min(parallelism, readCount(spec["completions"]).value_or(parallelism));
}

Workload::Task readTask(const Workload& workload, const json::Value& podTemplate, int64_t replicas) {
  Pod pod{.ns = workload.meta.ns,
          .node = podTemplate["spec"]["nodeName"].string(),
          .labels = podTemplate["metadata"]["labels"].stringMap(),
          .owner = workload.identity(),
          .planned = true};
  readScheduling(podTemplate, pod);
  if (workload.meta.kind == "DaemonSet") pod.constraints = withDaemonTolerations(*pod.constraints);
  return {"", readUnadmittedPod(std::move(pod), podTemplate), replicas};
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
    task.podTemplate.pod.labels["volcano.sh/task-spec"] = task.name;
    task.podTemplate.pod.labels["volcano.sh/job-name"] = workload.meta.name;
    if (value["template"]["spec"]["schedulerName"]) continue;
    changeConstraints(task, [&](Constraints& constraints) {
      constraints.schedulerName = spec["schedulerName"] ? spec["schedulerName"].string() : "volcano";
    });
  }
}

}  // namespace

UnadmittedPod readUnadmittedPod(Pod pod, const json::Value& object) {
  const json::Value spec = object.required()["spec"];
  checkSpelling(spec.required());
  return {std::move(pod), readResourceSpec(spec, object["status"]), spec["runtimeClassName"].string()};
}

Workload readWorkload(const json::Value& object, std::string_view kind, std::string ns) {
  const json::Value metadata = object["metadata"];
  Workload workload = workloadNamed(std::move(ns), {std::string(kind), readNameOrPrefix(metadata)});
  const json::Value spec = kind == "CronJob" ? object["spec"]["jobTemplate"]["spec"] : object["spec"];
  if (object["apiVersion"].text().starts_with(kVolcanoGroup)) {
    readVolcanoJob(spec, workload);
  } else {
    const bool suspended = kind == "CronJob" && object["spec"]["suspend"].boolean();
    Workload::Task& task =
        workload.tasks.emplace_back(readTask(workload, spec["template"], suspended ? 0 : replicasOf(spec, kind)));
    workload.selector = kind == "ReplicationController" ? selectorOf(spec["selector"].stringMap())
                                                        : readLabelSelector(spec["selector"]).value_or(Selector());
    if (spec["volumeClaimTemplates"])
      changeConstraints(task, [](Constraints& constraints) { constraints.unmodelled = {"volumes"}; });
  }
  // In a dump, a Job or CronJob without pods is one that isn't running.
  const bool isBatch = kind == "Job" || kind == "CronJob";
  const bool isOwnedReplicaSet = kind == "ReplicaSet" && !metadata["ownerReferences"].items().empty();
  workload.inactive = isOwnedReplicaSet || (isBatch && metadata["uid"]);
  workload.manager = managerOf(object, "replicas");
  return workload;
}

}  // namespace allot
