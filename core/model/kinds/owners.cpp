#include "core/model/kinds/owners.h"

#include <fmt/core.h>

namespace allot {
namespace {

/// `name` without `-SUFFIX`, if it ends so.
std::optional<std::string> nameBefore(const std::string& name, const std::string* suffix) {
  if (suffix == nullptr || name.size() <= suffix->size() + 1 || !name.ends_with("-" + *suffix)) return std::nullopt;
  return name.substr(0, name.size() - suffix->size() - 1);
}

/// A CronJob ends the name of a Job with its scheduled time, in minutes since 1970. Any number could be read as such a
/// time, so it counts only if the pod was in fact created in the day after it.
std::optional<Owner> cronJobByTime(const std::string& job, Time podCreated) {
  const size_t dash = job.rfind('-');
  if (dash == std::string::npos || podCreated == Time()) return std::nullopt;
  const std::optional<int64_t> scheduled = parseInteger(std::string_view(job).substr(dash + 1));
  const auto minutesAt = [](Time time) { return (time - Time()) / 1min; };
  if (scheduled < minutesAt(podCreated - 24h) || scheduled > minutesAt(podCreated + 1min)) return std::nullopt;
  return Owner{"CronJob", job.substr(0, dash)};
}

}  // namespace

bool isIntermediateKind(std::string_view kind) {
  return kind == "ReplicaSet" || kind == "Job" || kind == "ReplicationController";
}

std::optional<Owner> workloadByLabels(const Owner& controller, const Labels& labels) {
  if (controller.kind == "ReplicaSet") {
    if (auto name = nameBefore(controller.name, lookup(labels, "rollouts-pod-template-hash")))
      return Owner{"Rollout", std::move(*name)};
    if (auto name = nameBefore(controller.name, lookup(labels, "pod-template-hash")))
      return Owner{"Deployment", std::move(*name)};
  } else if (controller.kind == "ReplicationController") {
    const std::string* config = lookup(labels, "deploymentconfig");
    if (config != nullptr && controller.name.starts_with(*config + "-") &&
        parseInteger(controller.name.substr(config->size() + 1)))
      return Owner{"DeploymentConfig", *config};
  }
  return std::nullopt;
}

Owner ownerByPodAlone(const Pod& pod) {
  const Owner controller{pod.scheduling.controllerKind, pod.scheduling.controllerName};
  if (controller.kind.empty() || controller.kind == "Node") return {"Pod", pod.name};
  if (controller.kind == "Job") return cronJobByTime(controller.name, pod.scheduling.created).value_or(controller);
  return workloadByLabels(controller, pod.labels).value_or(controller);
}

std::string PodOwners::keyOfController(const Pod& pod) {
  const Scheduling& it = pod.scheduling;
  return isIntermediateKind(it.controllerKind) ? keyOf({it.controllerKind, pod.ns, it.controllerName}) : "";
}

bool PodOwners::note(const Workload& controller) {
  if (!isIntermediateKind(controller.meta.kind)) return false;
  Owner workload = controller.controller.value_or(controller.identity());
  Owner& known = workloads_[keyOf(controller.meta.ref())];
  if (known == workload) return false;
  known = std::move(workload);
  return true;
}

void PodOwners::forgetKind(std::string_view kind) {
  const std::string prefix = fmt::format("{}/", kind);
  std::erase_if(workloads_, [&](const auto& entry) { return entry.first.starts_with(prefix); });
}

PodPtr PodOwners::resolve(PodPtr pod) const {
  if (workloads_.empty()) return pod;
  const auto found = workloads_.find(keyOfController(*pod));
  if (found == workloads_.end() || found->second == pod->owner) return pod;
  auto copy = std::make_shared<Pod>(*pod);
  copy->owner = found->second;
  return copy;
}

}  // namespace allot
