#include <fmt/core.h>

#include "aggregator/cluster/decode/workload.h"
#include "aggregator/cluster/decode/workload_status.h"
#include "aggregator/cluster/kinds/groups.h"

namespace allot {
namespace {

std::string fingerprintOf(const WorkloadStatus& it) {
  return fmt::format("{} {} {:d}{:d}{:d}{:d} {} {} {}", it.updatedReplicas.value_or(-1),
                     it.podsStillWanted.value_or(-1), it.progressDeadlineExceeded, it.allUpdated, it.stale, it.finished,
                     it.failuresLeft.value_or(-1), it.updateRevision, it.replicaFailure);
}

std::shared_ptr<Object> fromWorkload(const json::Value& object, Meta meta) {
  Workload workload = readLiveWorkload(object, meta.kind, meta.ns);
  // The generation goes up with each change to the spec, and is quicker to compare than a whole pod template.
  // Being adopted or orphaned leaves it as it is.
  const std::string state = fmt::format("{} {} {} {}", meta.uid, object["metadata"]["generation"].scalar(),
                                        workload.controller.value_or(Owner()).name, fingerprintOf(workload.status));
  const std::string accepted = workload.accepted ? object["metadata"]["annotations"].dump() : "";
  meta.fingerprint = std::to_string(std::hash<std::string>()(state + accepted));
  return withMeta(std::move(workload), std::move(meta));
}

stored::Field storedTemplate() { return stored::partOf("template", stored::podTemplate()); }

stored::Field storedConditions() {
  return stored::partOf("conditions", {"type", "status", "reason"}, isUsedWorkloadCondition);
}

stored::Field storedClaimTemplates() { return stored::claimTemplate("volumeClaimTemplates"); }

/// For a kind that rolls out a changed template. `spec` and `status` are what it has beyond the usual.
stored::Fields storedRolling(stored::Fields spec, stored::Fields status = {}) {
  using namespace stored;
  spec.insert(spec.end(), {"replicas", "selector", "paused", storedTemplate()});
  status.insert(status.end(), {"observedGeneration", "replicas", "updatedReplicas", storedConditions()});
  return {
      "apiVersion",
      metadata({"generation", annotations({kTemplateGenerationAnnotation}), managedFields({partOf("f:replicas", {})})}),
      partOf("spec", std::move(spec)), partOf("status", std::move(status))};
}

stored::Fields storedReplicaSet() {
  using namespace stored;
  return {"apiVersion", metadata({annotations(), ownerReferences(), managedFields({partOf("f:replicas", {})})}),
          partOf("spec", {"replicas", "selector", storedTemplate()}), partOf("status", {storedConditions()})};
}

stored::Fields storedJobSpec() { return {"parallelism", "completions", "suspend", "selector", storedTemplate()}; }

bool mayMakePods(const json::Value& job) { return !job["metadata"]["uid"] || !showsFinishedJob(job["status"]); }

stored::Fields storedJob() {
  using namespace stored;
  Fields spec = storedJobSpec();
  spec.insert(spec.end(), {"backoffLimit", "backoffLimitPerIndex", partOf("podFailurePolicy", {}),
                           // A Volcano Job has these.
                           "minAvailable", "schedulerName",
                           partOf("tasks", {"name", "replicas", "minAvailable", storedTemplate()})});
  return {"apiVersion", metadata({annotations(), ownerReferences()}),
          onlyIf(mayMakePods, partOf("spec", std::move(spec))),
          partOf("status", {"succeeded", "failed", storedConditions()})};
}

stored::Fields storedCronJob() {
  using namespace stored;
  return {"apiVersion", metadata({annotations()}),
          partOf("spec", {"suspend", partOf("jobTemplate", {partOf("spec", storedJobSpec())})})};
}

/// The steps of a Rollout hold arguments and headers, which may be secret.
stored::Fields storedRollout() {
  using namespace stored;
  const Field steps = partOf("steps", {partOf("experiment", {}), "setCanaryScale", partOf("plugin", {})});
  const Field canary = partOf("canary", {"maxSurge", "maxUnavailable", "dynamicStableScale", "antiAffinity",
                                         partOf("trafficRouting", {}), steps});
  return storedRolling({"workloadRef", partOf("strategy", {canary, partOf("blueGreen", {"antiAffinity"})})},
                       {"currentPodHash"});
}

/// The hooks of a DeploymentConfig hold commands and their environment.
stored::Fields storedDeploymentConfig() {
  using namespace stored;
  Fields parameters{"maxSurge", "maxUnavailable"};
  for (const char* hook : {"pre", "mid", "post"}) parameters.push_back(partOf(hook, {partOf("execNewPod", {})}));
  const Field strategy =
      partOf("strategy", {"type", "resources", partOf("customParams", {}), partOf("rollingParams", parameters),
                          partOf("recreateParams", parameters)});
  return storedRolling({"test", partOf("triggers", {"type"}), strategy}, {"latestVersion"});
}

}  // namespace

std::vector<KindDefinition> workloadKinds() {
  using stored::partOf;
  const auto kind = [](ApiResource resource, stored::Fields fields, stored::Test isIrrelevant = nullptr) {
    return KindDefinition{
        .resource = resource, .decode = fromWorkload, .stored = std::move(fields), .isIrrelevant = isIrrelevant};
  };
  const stored::Fields strategy{"type", "rollingUpdate"};
  return {
      kind({"Deployment", "apps/v1", "deployments"}, storedRolling({partOf("strategy", strategy)})),
      kind(
          {"StatefulSet", "apps/v1", "statefulsets"},
          storedRolling({partOf("updateStrategy", strategy), "podManagementPolicy", "ordinals", storedClaimTemplates()},
                        {"updateRevision"})),
      kind({"DaemonSet", "apps/v1", "daemonsets"},
           storedRolling({partOf("updateStrategy", strategy)}, {"desiredNumberScheduled", "updatedNumberScheduled"})),
      kind({"ReplicaSet", "apps/v1", "replicasets"}, storedReplicaSet(), isRetiredRevision),
      kind({"ReplicationController", "v1", "replicationcontrollers"}, storedReplicaSet(), isRetiredRevision),
      kind({"Job", "batch/v1", "jobs"}, storedJob()),
      kind({"CronJob", "batch/v1", "cronjobs"}, storedCronJob()),
      kind({"Rollout", "argoproj.io/v1alpha1", "rollouts"}, storedRollout()),
      kind({"CloneSet", "apps.kruise.io/v1alpha1", "clonesets"},
           storedRolling({partOf("updateStrategy", {"type", "maxSurge", "maxUnavailable", "partition", "paused"}),
                          storedClaimTemplates()},
                         {"updateRevision"})),
      kind({"DeploymentConfig", "apps.openshift.io/v1", "deploymentconfigs"}, storedDeploymentConfig()),
  };
}

}  // namespace allot
