#include "aggregator/cluster/decode/builtin.h"

#include "aggregator/cluster/decode/acceptance.h"
#include "aggregator/cluster/decode/constraints.h"
#include "shared/base/error.h"

namespace allot {
namespace {

std::string parseCountOrPercentage(std::string_view text) {
  const std::string_view digits = text.ends_with('%') ? text.substr(0, text.size() - 1) : text;
  const auto number = parseInteger(digits);
  if (!text.empty() && (!number || *number < 0 || *number > INT32_MAX)) {
    refuse("{} must be a number or a percentage", quote(text));
  }
  return std::string(text);
}

}  // namespace

DisruptionBudget readBudget(const json::Value& object) {
  const json::Value spec = object["spec"];
  const json::Value status = object["status"];
  DisruptionBudget budget{.selector = readLabelSelector(spec["selector"]),
                          .minAvailable = spec["minAvailable"].parsed(parseCountOrPercentage),
                          .maxUnavailable = spec["maxUnavailable"].parsed(parseCountOrPercentage),
                          .alwaysAllowsUnready = spec["unhealthyPodEvictionPolicy"].text() == "AlwaysAllow"};
  // `kubectl create --dry-run` prints a status of zeros, which no controller has worked out.
  const bool statusIsReal = status["observedGeneration"] || status["expectedPods"].integer() > 0;
  if (!statusIsReal) return budget;
  budget.allowed = status["disruptionsAllowed"].integer();
  budget.currentHealthy = status["currentHealthy"].integer();
  budget.desiredHealthy = status["desiredHealthy"].integer();
  for (const auto& entry : status["disruptedPods"].members()) budget.disruptedPods.emplace_back(entry.first);
  return budget;
}

Namespace readNamespace(const json::Value& object) {
  const json::Value metadata = object["metadata"];
  return {.labels = metadata["labels"].stringMap(),
          .terminating = static_cast<bool>(metadata["deletionTimestamp"]),
          .accepted = readAcceptedTypes(metadata)};
}

PodEvent readEvent(const json::Value& object) {
  const auto either = [&](const json::Value& core, std::string_view newer) { return core ? core : object[newer]; };
  const json::Value about = either(object["involvedObject"], "regarding");
  return {.pod = about["kind"].text() == "Pod" ? about["name"].string() : "",
          .source = either(object["source"]["component"], "reportingComponent").string(),
          .reason = object["reason"].string(),
          .message = either(object["message"], "note").string(),
          .time = either(object["lastTimestamp"], "eventTime").time()};
}

}  // namespace allot
