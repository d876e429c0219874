#include "aggregator/cluster/decode/builtin.h"

#include "aggregator/cluster/decode/constraints.h"
#include "aggregator/cluster/decode/resources.h"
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

/// Some quotas have two names, such as "cpu" and "requests.cpu". This gives the one that Allot uses.
std::string quotaKeyOf(const std::string& name) {
  if (name == "count/pods") return "pods";
  return isStandardResource(name) ? "requests." + name : name;
}

}  // namespace

DisruptionBudget readBudget(const json::Value& object) {
  const json::Value spec = object["spec"];
  const json::Value status = object["status"];
  DisruptionBudget budget{.selector = readLabelSelector(spec["selector"]),
                          .minAvailable = spec["minAvailable"].parsed(parseCountOrPercentage),
                          .maxUnavailable = spec["maxUnavailable"].parsed(parseCountOrPercentage)};
  // `kubectl create --dry-run` prints a status of zeros, which no controller has worked out.
  const bool statusIsReal = status["observedGeneration"] || status["expectedPods"].integer() > 0;
  if (statusIsReal) budget.allowed = status["disruptionsAllowed"].integer();
  return budget;
}

Namespace readNamespace(const json::Value& object) { return {.labels = object["metadata"]["labels"].stringMap()}; }

LimitRange readLimitRange(const json::Value& spec) {
  LimitRange range;
  for (const auto& item : spec["limits"].items()) {
    if (item["type"].text() != "Container") continue;
    // The API server fills an item's own gaps: `default` from `max`, and `defaultRequest` from `default` or else `min`.
    Requirements defaults{readQuantities(item["defaultRequest"]), readQuantities(item["default"])};
    defaults.limits.merge(readQuantities(item["max"]));
    defaults.requests.insert(defaults.limits.begin(), defaults.limits.end());
    defaults.requests.merge(readQuantities(item["min"]));
    // A later item wins over an earlier one.
    defaults.limits.merge(range.defaults.limits);
    defaults.requests.merge(range.defaults.requests);
    range.defaults = std::move(defaults);
  }
  return range;
}

ResourceQuota readQuota(const json::Value& spec) {
  ResourceQuota quota{.scoped = !spec["scopes"].items().empty() || spec["scopeSelector"]};
  for (const auto& [name, quantity] : readQuantities(spec["hard"])) {
    const std::string key = quotaKeyOf(name);
    const Amount hard = quantity.amount(key.substr(key.find('.') + 1));
    // If a quota is given under both of its names, the lower one binds.
    Amount& lowest = quota.hard.try_emplace(key, hard).first->second;
    lowest = std::min(lowest, hard);
  }
  return quota;
}

RuntimeClass readRuntimeClass(const json::Value& object) {
  return {.overhead = readQuantities(object["overhead"]["podFixed"]),
          .nodeSelector = object["scheduling"]["nodeSelector"].stringMap(),
          .tolerations = readTolerations(object["scheduling"]["tolerations"])};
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
