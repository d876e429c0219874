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
    const json::Value it = parser.parse(text);
    const auto count = [&](std::string_view key) { return std::clamp<int64_t>(it[key].integer().value_or(0), 0, 999); };
    return Assignment{it["policy"].string(), it["subset"].string(), count("rank"),
                      count("expressions"),  count("tolerations"),  it["released"].time().value_or(Time())};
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
  const json::Value metadata = object["metadata"], annotations = metadata["annotations"], spec = object["spec"];
  pod.constraints = readConstraints(spec);
  if (const json::Value name = annotations[kSchedulerAnnotation]) {
    auto constraints = std::make_shared<Constraints>(*pod.constraints);
    constraints->schedulerName = name.string();
    pod.constraints = std::move(constraints);
  }

  Scheduling& it = pod.scheduling;
  it.resourceVersion = metadata["resourceVersion"].scalar();
  it.created = metadata["creationTimestamp"].time().value_or(Time());
  for (const auto& reference : metadata["ownerReferences"].items()) {
    if (reference["controller"].boolean()) it.controllerKind = reference["kind"].string();
  }
  for (const auto& gate : spec["schedulingGates"].items()) it.gates.push_back(gate["name"].string());
  it.assignment = parseAssignment(annotations[kPlacementAnnotation].text());
  const std::string cost = annotations[kDeletionCostAnnotation].scalar();
  it.deletionCost = parseInteger(cost);
  it.deletionCostSetByUser = !cost.empty() && cost != annotations[kOwnDeletionCostAnnotation].text();
  for (const auto& condition : object["status"]["conditions"].items()) {
    const std::string_view type = condition["type"].text();
    if (type == "Ready") it.ready = condition["status"].scalar() == "True";
    if (type != "PodScheduled") continue;
    it.seenByScheduler = true;
    if (condition["reason"].text() == "Unschedulable") it.unschedulable = condition["message"].string();
  }
}

}  // namespace allot
