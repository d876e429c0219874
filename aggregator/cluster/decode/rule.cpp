#include "aggregator/cluster/decode/rule.h"

#include "aggregator/cluster/decode/constraints.h"
#include "aggregator/cluster/decode/policy.h"
#include "aggregator/cluster/decode/resources.h"
#include "aggregator/cluster/decode/schedule.h"
#include "aggregator/cluster/decode/workload.h"
#include "shared/base/error.h"
#include "shared/http/url.h"

namespace allot {
namespace {

/// The API server fills a LimitRange's own gaps: `default` from `max`, `defaultRequest` from `default` or else `min`.
LimitRange readLimitRange(const json::Value& spec) {
  LimitRange range;
  for (const auto& item : spec["limits"].items()) {
    if (item["type"].text() != "Container") continue;
    Requirements defaults{readQuantities(item["defaultRequest"]), readQuantities(item["default"])};
    defaults.limits.merge(readQuantities(item["max"]));
    defaults.requests.insert(defaults.limits.begin(), defaults.limits.end());
    defaults.requests.merge(readQuantities(item["min"]));
    defaults.limits.merge(range.defaults.limits);
    defaults.requests.merge(range.defaults.requests);
    range.defaults = std::move(defaults);
  }
  return range;
}

std::string parseCountOrPercentage(std::string_view text) {
  const auto number = parseInteger(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
  if (!text.empty() && (!number || *number < 0 || *number > INT32_MAX))
    refuse("{} must be a number or a percentage", quote(text));
  return std::string(text);
}

DisruptionBudget readBudget(const json::Value& object) {
  const json::Value spec = object["spec"], status = object["status"];
  return {{},
          readLabelSelector(spec["selector"]),
          spec["minAvailable"].parsed(parseCountOrPercentage),
          spec["maxUnavailable"].parsed(parseCountOrPercentage),
          status["observedGeneration"] || status["expectedPods"].integer() > 0 ? status["disruptionsAllowed"].integer()
                                                                               : std::nullopt};
}

PodEvent readEvent(const json::Value& object) {
  const auto either = [&](const json::Value& old, std::string_view current) { return old ? old : object[current]; };
  const json::Value about = either(object["involvedObject"], "regarding");
  return {about["kind"].text() == "Pod" ? about["name"].string() : "",
          either(object["source"]["component"], "reportingComponent").string(), object["reason"].string(),
          either(object["message"], "note").string(), either(object["lastTimestamp"], "eventTime").time()};
}

}  // namespace

std::string RuleKind::path(std::string_view ns, std::string_view name) const {
  return fmt::format("/{}/{}{}/{}{}", apiVersion == "v1" ? "api" : "apis", apiVersion,
                     ns.empty() ? "" : "/namespaces/" + http::escape(ns), plural,
                     name.empty() ? "" : "/" + http::escape(name));
}

const RuleKind& kindOf(const Meta& meta) {
  const auto* vendors = std::ranges::find(kVendorKinds, meta.apiVersion, &RuleKind::apiVersion);
  return vendors != std::end(kVendorKinds) ? *vendors : *std::ranges::find(kRuleKinds, meta.kind, &RuleKind::kind);
}

std::string pathOf(const Meta& meta) { return kindOf(meta).path(meta.ns, meta.name); }

Rule readRule(const json::Value& object, std::string_view kind, std::string_view defaultNamespace) {
  const json::Value metadata = object["metadata"];
  Rule rule{{std::string(kind), metadata["namespace"].string(), metadata["name"].required().string(),
             metadata["uid"].string(), object["apiVersion"].string(),
             metadata["creationTimestamp"].time().value_or(Time::max())}};
  const bool namespaced = kind != "SchedulerDomain" && kind != "Namespace" && kind != "RuntimeClass";
  if (!namespaced || rule.meta.ns.empty()) rule.meta.ns = namespaced ? defaultNamespace : "";

  if (kind == "PodDisruptionBudget") rule.body = readBudget(object);
  if (kind == "Namespace") rule.body = NamespaceLabels{metadata["labels"].stringMap()};
  if (kind == "LimitRange") rule.body = readLimitRange(object["spec"]);
  if (kind == "Event") rule.body = readEvent(object);
  if (kind == "RuntimeClass") {
    rule.body =
        RuntimeClass{readQuantities(object["overhead"]["podFixed"]), object["scheduling"]["nodeSelector"].stringMap(),
                     readTolerations(object["scheduling"]["tolerations"])};
  }
  if (kind == "ResourceQuota") rule.body = readQuota(object["spec"]);
  if (kind == kHpaKind) rule.body = readHpa(object);
  if (kind == "Deployment" || kind == "StatefulSet")
    rule.body = std::make_shared<const Workload>(readWorkload(object, kind, rule.meta.ns));
  // Their status changes all the time.
  if (kind == "ResourceQuota" || kind == kHpaKind) rule.meta.fingerprint = object["spec"].dump();
  if (kind == "Deployment" || kind == "StatefulSet")
    rule.meta.fingerprint = rule.meta.uid + metadata["generation"].scalar();
  if (kind != kPolicies.kind && kind != kDomains.kind && kind != kSchedules.kind) return rule;
  try {
    rule.meta.spec = object["spec"].dump();
    rule.meta.status = object["status"].dump();
    refuseUnknown(object, "apiVersion kind metadata spec status");
    if (kind == kPolicies.kind) rule.body = readPolicySpec(object["spec"]);
    if (kind == kSchedules.kind) rule.body = readSchedule(object);
    if (kind == kDomains.kind) rule.body = readDomainSpec(object["spec"]);
  } catch (const Error& error) {
    rule.body = Invalid{error.what()};
  }
  return rule;
}

}  // namespace allot
