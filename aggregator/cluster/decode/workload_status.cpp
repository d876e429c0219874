#include "aggregator/cluster/decode/workload_status.h"

#include <fmt/core.h>

#include <algorithm>

#include "shared/model/fields.h"

namespace allot {
namespace {

bool isTrueCondition(const json::Value& condition, std::string_view type) {
  return condition["type"].text() == type && condition["status"].scalar() == "True";
}

bool showsReplicaFailure(const json::Value& condition) {
  // A CloneSet has a name of its own for it.
  return isTrueCondition(condition, "ReplicaFailure") || isTrueCondition(condition, "FailedScale");
}

bool showsDeadlineExceeded(const json::Value& condition) {
  return condition["reason"].text() == "ProgressDeadlineExceeded";
}

/// The last two come first, while the Job's pods are still being stopped. It makes no more from then on.
bool endsJob(const json::Value& condition) {
  return isTrueCondition(condition, "Complete") || isTrueCondition(condition, "Failed") ||
         isTrueCondition(condition, "SuccessCriteriaMet") || isTrueCondition(condition, "FailureTarget");
}

std::string updateRevisionOf(const json::Value& object, std::string_view kind) {
  const json::Value status = object["status"];
  if (kind == "DaemonSet") return object["metadata"]["annotations"][kTemplateGenerationAnnotation].scalar();
  if (kind == "Rollout") return status["currentPodHash"].scalar();
  if (kind == "DeploymentConfig" && status["latestVersion"])
    return fmt::format("{}-{}", object["metadata"]["name"].text(), status["latestVersion"].scalar());
  return status["updateRevision"].scalar();
}

void readJobProgress(const json::Value& spec, const json::Value& status, WorkloadStatus& result) {
  constexpr int64_t kDefaultBackoffLimit = 6;
  result.finished = showsFinishedJob(status);
  const int64_t succeeded = readCount(status["succeeded"]).value_or(0);
  int64_t wanted = readCount(spec["parallelism"]).value_or(1);
  if (const std::optional<int64_t> completions = readCount(spec["completions"])) {
    wanted = std::clamp<int64_t>(*completions - succeeded, 0, wanted);
  } else if (succeeded > 0) {
    wanted = 0;  // A work queue is empty once one pod has succeeded.
  }
  result.podsStillWanted = result.finished || spec["suspend"].boolean() ? 0 : wanted;

  const bool countsEveryFailure = !spec["podFailurePolicy"] && !spec["backoffLimitPerIndex"];
  const int64_t limit = readCount(spec["backoffLimit"]).value_or(kDefaultBackoffLimit);
  if (countsEveryFailure) result.failuresLeft = std::max<int64_t>(limit - readCount(status["failed"]).value_or(0), 0);
}

}  // namespace

bool isUsedWorkloadCondition(const json::Value& condition) {
  return showsReplicaFailure(condition) || showsDeadlineExceeded(condition) || endsJob(condition);
}

bool showsFinishedJob(const json::Value& status) { return std::ranges::any_of(status["conditions"].items(), endsJob); }

WorkloadStatus readWorkloadStatus(const json::Value& object, std::string_view kind) {
  const json::Value status = object["status"];
  WorkloadStatus result;
  if (kind == "Job") readJobProgress(object["spec"], status, result);
  for (const json::Value& condition : status["conditions"].items()) {
    // History keeps only the reason, because a webhook's message may quote anything in the pod.
    if (showsReplicaFailure(condition))
      result.replicaFailure = (condition["message"] ? condition["message"] : condition["reason"]).string();
    if (showsDeadlineExceeded(condition)) result.progressDeadlineExceeded = true;
  }
  if (kind == "Job" || kind == "CronJob" || kind == "ReplicaSet" || kind == "ReplicationController") return result;

  result.updateRevision = updateRevisionOf(object, kind);
  // A Rollout has this number as a string.
  const std::optional<int64_t> observed = parseInteger(status["observedGeneration"].scalar());
  result.stale = observed && observed < object["metadata"]["generation"].integer();
  const bool isDaemonSet = kind == "DaemonSet";
  const std::optional<int64_t> replicas = status[isDaemonSet ? "desiredNumberScheduled" : "replicas"].integer();
  result.updatedReplicas = status[isDaemonSet ? "updatedNumberScheduled" : "updatedReplicas"].integer();
  if (observed && !result.updatedReplicas) result.updatedReplicas = 0;  // The API server leaves out a 0.
  result.allUpdated = !result.stale && replicas > 0 && result.updatedReplicas >= replicas;
  return result;
}

}  // namespace allot
