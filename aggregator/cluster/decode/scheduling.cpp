#include "aggregator/cluster/decode/scheduling.h"

#include "aggregator/cluster/decode/constraints.h"
#include "aggregator/cluster/decode/devices.h"
#include "aggregator/cluster/decode/volumes.h"
#include "shared/base/error.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot {
namespace {

/// A pod whose annotation is damaged counts as one that we never placed.
std::optional<Assignment> parseAssignment(std::string_view text) {
  if (text.empty()) return std::nullopt;
  try {
    thread_local json::Parser parser;
    const json::Value root = parser.parse(text);
    const auto count = [&](std::string_view key) {
      return std::clamp<int64_t>(root[key].integer().value_or(0), 0, 999);
    };
    return Assignment{.policy = root["policy"].string(),
                      .subset = root["subset"].string(),
                      .rank = count("rank"),
                      .addedExpressions = count("expressions"),
                      .addedTolerations = count("tolerations"),
                      .released = root["released"].time().value_or(Time())};
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Whether the pod has a volume whose data would be lost with its node, and that its annotation doesn't give up.
bool hasLocalStorage(const json::Value& spec, const json::Value& annotations) {
  const std::string expendable = "," + annotations[kExpendableVolumesAnnotation].scalar() + ",";
  return std::ranges::any_of(spec["volumes"].items(), [&](const json::Value& volume) {
    const bool isLocal = volume["hostPath"] || (volume["emptyDir"] && volume["emptyDir"]["medium"].text() != "Memory");
    return isLocal && !contains(expendable, "," + volume["name"].scalar() + ",");
  });
}

void readPriorityAndDisruption(const json::Value& object, Scheduling& scheduling) {
  const json::Value annotations = object["metadata"]["annotations"];
  const json::Value spec = object["spec"];
  const json::Value status = object["status"];
  scheduling.started = status["startTime"].time();
  scheduling.nominatedNode = status["nominatedNodeName"].string();
  scheduling.priorityClass = spec["priorityClassName"].string();
  scheduling.mayPreempt = spec["preemptionPolicy"].text() != "Never";
  scheduling.hasDeadline = static_cast<bool>(spec["activeDeadlineSeconds"]);
  scheduling.doNotDisrupt = annotations[kDoNotDisruptAnnotation].scalar() == "true";
  const std::string safeToEvict = annotations[kSafeToEvictAnnotation].scalar();
  if (safeToEvict == "true" || safeToEvict == "false") scheduling.safeToEvict = safeToEvict == "true";
  scheduling.hasLocalStorage = hasLocalStorage(spec, annotations);
}

}  // namespace

std::string formatAssignment(const Assignment& assignment) {
  return json::objectText([&](json::Writer& out) {
    out.field("policy", assignment.policy);
    out.field("subset", assignment.subset);
    out.field("rank", assignment.rank);
    out.field("expressions", assignment.addedExpressions);
    out.field("tolerations", assignment.addedTolerations);
    out.field("released", assignment.released);
  });
}

void readScheduling(const json::Value& object, Pod& pod) {
  const json::Value metadata = object["metadata"];
  const json::Value annotations = metadata["annotations"];
  const json::Value spec = object["spec"];
  pod.constraints = readConstraints(spec);
  if (const json::Value name = annotations[kSchedulerAnnotation]) {
    auto constraints = std::make_shared<Constraints>(*pod.constraints);
    constraints->schedulerName = name.string();
    pod.constraints = std::move(constraints);
  }

  pod.volumes = readPodVolumes(object);
  pod.devices = readPodDevices(object);

  Scheduling& scheduling = pod.scheduling;
  readPriorityAndDisruption(object, scheduling);
  scheduling.resourceVersion = metadata["resourceVersion"].scalar();
  scheduling.created = metadata["creationTimestamp"].time().value_or(Time());
  for (const auto& reference : metadata["ownerReferences"].items()) {
    if (!reference["controller"].boolean()) continue;
    scheduling.controllerKind = reference["kind"].string();
    scheduling.controllerName = reference["name"].string();
  }
  for (const auto& gate : spec["schedulingGates"].items()) scheduling.gates.push_back(gate["name"].string());
  scheduling.assignment = parseAssignment(annotations[kPlacementAnnotation].text());
  const std::string cost = annotations[kDeletionCostAnnotation].scalar();
  scheduling.deletionCost = parseInteger(cost);
  scheduling.deletionCostSetByUser = !cost.empty() && cost != annotations[kOwnDeletionCostAnnotation].text();
  for (const auto& condition : object["status"]["conditions"].items()) {
    const std::string_view type = condition["type"].text();
    if (type == "Ready") scheduling.ready = condition["status"].scalar() == "True";
    if (type == "DisruptionTarget") scheduling.preempted = condition["reason"].text() == "PreemptionByScheduler";
    if (type != "PodScheduled") continue;
    scheduling.seenByScheduler = true;
    if (condition["reason"].text() == "Unschedulable") scheduling.unschedulable = condition["message"].string();
  }
}

}  // namespace allot
