#include "aggregator/sources/manifest.h"

#include <strings.h>

#include <algorithm>
#include <array>

#include "aggregator/sources/ask.h"
#include "aggregator/sources/decode.h"
#include "shared/base/error.h"
#include "shared/model/fields.h"

namespace allot {
namespace {

using Type = json::Value::Type;

constexpr std::string_view kVolcano = "batch.volcano.sh";
constexpr std::array<std::string_view, 12> kKinds{
    "Pod",       "Node", "Deployment", "ReplicaSet", "ReplicationController", "StatefulSet",
    "DaemonSet", "Job",  "CronJob",    "LimitRange", "RuntimeClass",          "ExtendedResource"};
/// Other groups have kinds of the same names, such as Longhorn's Node.
constexpr std::array<std::string_view, 7> kGroups{"",          "apps",  "batch", "extensions", "node.k8s.io",
                                                  "allot.dev", kVolcano};

std::string_view groupOf(const json::Value& object) {
  const std::string_view version = object["apiVersion"].text();
  return contains(version, "/") ? version.substr(0, version.find('/')) : "";
}

std::string namespaceOf(const json::Value& object) {
  const std::string_view ns = object["metadata"]["namespace"].text();
  return std::string(ns.empty() ? "default" : ns);
}

Draft readDraft(Pod pod, const json::Value& spec, const json::Value& status) {
  checkSpelling(spec.required());
  return {std::move(pod), readAsk(spec, status), spec["runtimeClassName"].string()};
}

Selector readLabelSelector(const json::Value& value) {
  constexpr std::array<std::string_view, 4> kOperators{"In", "NotIn", "Exists", "DoesNotExist"};
  Selector selector;
  for (const auto& [key, wanted] : value["matchLabels"].stringMap())
    selector.push_back({key, Requirement::Operator::In, {wanted}});
  for (const auto& expression : value["matchExpressions"].items()) {
    selector.push_back({expression["key"].required().string(),
                        readEnum<Requirement::Operator>(expression["operator"].required(), kOperators),
                        expression["values"].strings()});
  }
  return selector;
}

int64_t replicasOf(const json::Value& spec, std::string_view kind) {
  if (kind != "Job" && kind != "CronJob") return readCount(spec["replicas"]).value_or(1);
  const int64_t parallelism = readCount(spec["parallelism"]).value_or(1);
  return spec["suspend"].boolean() ? 0 : std::min(parallelism, readCount(spec["completions"]).value_or(parallelism));
}

Workload readWorkload(const json::Value& object, std::string_view kind) {
  const json::Value metadata = object["metadata"];
  const json::Value name =
      metadata["name"] || !metadata["generateName"] ? metadata["name"].required() : metadata["generateName"];
  Workload workload{namespaceOf(object), {std::string(kind), name.string()}};
  const auto addTask = [&](std::string task, const json::Value& podTemplate, int64_t replicas) {
    Pod pod{.ns = workload.ns,
            .labels = podTemplate["metadata"]["labels"].stringMap(),
            .owner = workload.identity,
            .planned = true};
    workload.tasks.push_back(
        {std::move(task), readDraft(std::move(pod), podTemplate.required()["spec"], podTemplate["status"]), replicas});
  };
  const json::Value spec = kind == "CronJob" ? object["spec"]["jobTemplate"]["spec"] : object["spec"];
  if (groupOf(object) == kVolcano) {
    for (const auto& task : spec["tasks"].items())
      addTask(task["name"].string(), task["template"], readCount(task["replicas"]).value_or(0));
  } else {
    addTask("", spec["template"],
            kind == "CronJob" && object["spec"]["suspend"].boolean() ? 0 : replicasOf(spec, kind));
    workload.selector = readLabelSelector(spec["selector"]);
    workload.nodeSelector = spec["template"]["spec"]["nodeSelector"].stringMap();
  }
  // In a dump, a Job or CronJob without pods is one that isn't running.
  const bool isBatch = kind == "Job" || kind == "CronJob";
  workload.inactive = !metadata["ownerReferences"].items().empty() && kind == "ReplicaSet";
  workload.inactive = workload.inactive || (isBatch && metadata["uid"]);
  return workload;
}

/// The API server fills a LimitRange's own gaps: `default` from `max`, `defaultRequest` from `default` or else `min`.
LimitRange readLimitRange(const json::Value& object) {
  LimitRange range{namespaceOf(object)};
  for (const auto& item : object["spec"]["limits"].items()) {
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

Manifest readKnown(const json::Value& object, std::string_view kind) {
  if (kind == "Node") return std::make_shared<const Node>(readNode(object));
  if (kind == "Pod" && !object["metadata"]["uid"].text().empty()) return std::make_shared<const Pod>(readPod(object));
  if (kind == "Pod") return readDraft(readPodWithoutDemand(object), object["spec"], object["status"]);
  if (kind == "LimitRange") return readLimitRange(object);
  if (kind == "RuntimeClass")
    return RuntimeClass{object["metadata"]["name"].string(), readQuantities(object["overhead"]["podFixed"])};
  if (kind != "ExtendedResource") return readWorkload(object, kind);
  Registration registration = readRegistration(object);
  if (!registration.error.empty()) refuse("{}", registration.error);
  registration.store = Registration::Store::File;
  return registration;
}

bool hasPodTemplate(const json::Value& object) {
  try {
    const json::Value spec = object["spec"];
    return (spec["template"] ? spec["template"]["spec"] : spec)["containers"].type() == Type::Array;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Manifest readManifest(const json::Value& object, std::string_view listKind) {
  if (!object) return Skipped{};
  if (object.type() != Type::Object) refuse("not a Kubernetes object, which is a mapping with `kind` and `metadata`");
  const std::string_view kind = object["kind"] ? object["kind"].text() : listKind;
  if (kind.empty() && (object["apiVersion"] && object["metadata"]))
    refuse("{}: kind: is required", describeObject(object, "object"));
  if (kind.empty()) return Skipped{object.members().empty() ? "" : "skipped a document that has no `kind`"};
  try {
    const auto* known = std::ranges::find_if(kKinds, [&](auto name) {
      return name.size() == kind.size() && strncasecmp(name.data(), kind.data(), name.size()) == 0;
    });
    if (known != kKinds.end() && std::ranges::count(kGroups, groupOf(object)) > 0) {
      if (*known != kind) object["kind"].fail(fmt::format("did you mean \"{}\"?", *known));
      return readKnown(object, kind);
    }
  } catch (const Error& error) {
    refuse("{}: {}", describeObject(object, kind), error.what());
  }
  if (!hasPodTemplate(object)) return Skipped{};
  return Skipped{describeObject(object, kind) +
                 " is of a kind that Allot doesn't know, so its containers aren't counted"};
}

}  // namespace allot
