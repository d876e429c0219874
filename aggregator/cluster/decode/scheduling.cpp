#include "aggregator/cluster/decode/scheduling.h"

#include "aggregator/cluster/decode/constraints.h"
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

  Scheduling& scheduling = pod.scheduling;
  scheduling.resourceVersion = metadata["resourceVersion"].scalar();
  scheduling.created = metadata["creationTimestamp"].time().value_or(Time());
  for (const auto& reference : metadata["ownerReferences"].items()) {
    if (reference["controller"].boolean()) scheduling.controllerKind = reference["kind"].string();
  }
  for (const auto& gate : spec["schedulingGates"].items()) scheduling.gates.push_back(gate["name"].string());
  scheduling.assignment = parseAssignment(annotations[kPlacementAnnotation].text());
  const std::string cost = annotations[kDeletionCostAnnotation].scalar();
  scheduling.deletionCost = parseInteger(cost);
  scheduling.deletionCostSetByUser = !cost.empty() && cost != annotations[kOwnDeletionCostAnnotation].text();
  for (const auto& condition : object["status"]["conditions"].items()) {
    const std::string_view type = condition["type"].text();
    if (type == "Ready") scheduling.ready = condition["status"].scalar() == "True";
    if (type != "PodScheduled") continue;
    scheduling.seenByScheduler = true;
    if (condition["reason"].text() == "Unschedulable") scheduling.unschedulable = condition["message"].string();
  }
}

}  // namespace allot
