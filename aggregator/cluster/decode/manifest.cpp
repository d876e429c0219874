#include "aggregator/cluster/decode/manifest.h"

#include <strings.h>

#include <algorithm>

#include "aggregator/cluster/decode/decode.h"
#include "aggregator/cluster/decode/rule.h"
#include "aggregator/cluster/decode/workload.h"
#include "shared/base/error.h"

namespace allot {
namespace {

using Type = json::Value::Type;

constexpr std::string_view kWorkloadKinds =
    "Deployment ReplicaSet ReplicationController StatefulSet DaemonSet Job CronJob";
constexpr std::string_view kOtherKinds =
    "Pod Node ExtendedResource ResourcePolicy SchedulerDomain CronHorizontalPodAutoscaler HorizontalPodAutoscaler "
    "PodDisruptionBudget ResourceQuota Namespace LimitRange RuntimeClass Event";
/// Other groups have kinds of the same names, such as Longhorn's Node.
constexpr std::string_view kGroups =
    "apps batch extensions policy autoscaling node.k8s.io events.k8s.io allot.dev batch.volcano.sh "
    "scheduling.vke.volcengine.com autoscaling.kce.ksyun.com autoscaling.alibabacloud.com";

/// The word of `list` that is `name` in any case; empty where there is none.
std::string_view findWord(std::string_view list, std::string_view name) {
  for (size_t start = 0, end = 0; start < list.size(); start = end + 1) {
    end = std::min(list.find(' ', start), list.size());
    if (end - start == name.size() && strncasecmp(&list[start], name.data(), name.size()) == 0)
      return list.substr(start, name.size());
  }
  return {};
}

std::string_view groupOf(const json::Value& object) {
  const std::string_view version = object["apiVersion"].text();
  return contains(version, "/") ? version.substr(0, version.find('/')) : "";
}

Manifest readKnown(const json::Value& object, std::string_view kind, std::string_view defaultNamespace) {
  if (kind == "Node") return std::make_shared<const Node>(readNode(object));
  if (kind == "Pod" && !object["metadata"]["uid"].text().empty()) return std::make_shared<const Pod>(readPod(object));
  const std::string_view given = object["metadata"]["namespace"].text(), ns = given.empty() ? defaultNamespace : given;
  if (kind == "Pod") {
    UnadmittedPod draft = readUnadmittedPod(readPodWithoutRequests(object), object);
    draft.pod.ns = ns;
    return draft;
  }
  if (kind == "ExtendedResource") {
    Registration registration = readRegistration(object);
    registration.store = Store::File;
    return registration;
  }
  if (!findWord(kWorkloadKinds, kind).empty()) return readWorkload(object, kind, std::string(ns));
  auto rule = std::make_shared<Rule>(readRule(object, kind, ns));
  rule->meta.store = Store::File;
  return rule;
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

Manifest readManifest(const json::Value& object, std::string_view listKind, std::string_view defaultNamespace) {
  if (!object) return Skipped{};
  if (object.type() != Type::Object) refuse("not a Kubernetes object, which is a mapping with `kind` and `metadata`");
  const std::string_view kind = object["kind"] ? object["kind"].text() : listKind;
  if (kind.empty() && (object["apiVersion"] && object["metadata"]))
    refuse("{}: kind: is required", describeObject(object, "object"));
  if (kind.empty()) return Skipped{object.members().empty() ? "" : "skipped a document that has no `kind`"};
  try {
    std::string_view known = findWord(kOtherKinds, kind);
    if (known.empty()) known = findWord(kWorkloadKinds, kind);
    if (const auto group = groupOf(object); !known.empty() && (group.empty() || !findWord(kGroups, group).empty())) {
      if (known != kind) object["kind"].fail(fmt::format("did you mean \"{}\"?", known));
      return readKnown(object, kind, defaultNamespace);
    }
    if (groupOf(object) == "allot.dev") object["kind"].fail("is no kind of allot.dev");
  } catch (const Error& error) {
    refuse("{}: {}", describeObject(object, kind), error.what());
  }
  if (!hasPodTemplate(object)) return Skipped{};
  return Skipped{describeObject(object, kind) +
                 " is of a kind that Allot doesn't know, so its containers aren't counted"};
}

std::string errorIn(const Manifest& manifest) {
  if (const auto* registration = std::get_if<Registration>(&manifest);
      registration != nullptr && !registration->error.empty()) {
    return fmt::format("ExtendedResource {}: {}", registration->name, registration->error);
  }
  const auto* rule = std::get_if<RulePtr>(&manifest);
  const auto* invalid = rule == nullptr ? nullptr : std::get_if<Invalid>(&(*rule)->body);
  if (invalid == nullptr) return "";
  const Meta& meta = (*rule)->meta;
  return fmt::format("{} {}: {}", meta.kind, meta.qualifiedName(), invalid->why);
}

}  // namespace allot
