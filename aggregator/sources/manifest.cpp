#include "aggregator/sources/manifest.h"

#include <strings.h>

#include <algorithm>
#include <functional>

#include "aggregator/sources/ask.h"
#include "aggregator/sources/constraints.h"
#include "aggregator/sources/decode.h"
#include "aggregator/sources/rule.h"
#include "aggregator/sources/scheduling.h"
#include "shared/base/error.h"
#include "shared/model/fields.h"

namespace allot {
namespace {

using Type = json::Value::Type;

constexpr std::string_view kVolcano = "batch.volcano.sh";
constexpr std::string_view kKinds[] = {"Pod",
                                       "Node",
                                       "Deployment",
                                       "ReplicaSet",
                                       "ReplicationController",
                                       "StatefulSet",
                                       "DaemonSet",
                                       "Job",
                                       "CronJob",
                                       "ExtendedResource",
                                       "ResourcePolicy",
                                       "SchedulerDomain",
                                       "PodDisruptionBudget",
                                       "Namespace",
                                       "LimitRange",
                                       "RuntimeClass",
                                       "Event"};
/// Other groups have kinds of the same names, such as Longhorn's Node.
constexpr std::string_view kGroups[] = {"",
                                        "apps",
                                        "batch",
                                        "extensions",
                                        "policy",
                                        "node.k8s.io",
                                        "events.k8s.io",
                                        "allot.dev",
                                        "scheduling.vke.volcengine.com",
                                        kVolcano};

std::string_view groupOf(const json::Value& object) {
  const std::string_view version = object["apiVersion"].text();
  return contains(version, "/") ? version.substr(0, version.find('/')) : "";
}

Draft readDraft(Pod pod, const json::Value& object) {
  const json::Value spec = object.required()["spec"];
  checkSpelling(spec.required());
  return {std::move(pod), readAsk(spec, object["status"]), spec["runtimeClassName"].string()};
}

int64_t replicasOf(const json::Value& spec, std::string_view kind) {
  if (kind != "Job" && kind != "CronJob") return readCount(spec["replicas"]).value_or(1);
  const int64_t parallelism = readCount(spec["parallelism"]).value_or(1);
  return spec["suspend"].boolean() ? 0 : std::min(parallelism, readCount(spec["completions"]).value_or(parallelism));
}

Workload::Task readTask(const Workload& workload, const json::Value& podTemplate, int64_t replicas) {
  Pod pod{.ns = workload.ns,
          .node = podTemplate["spec"]["nodeName"].string(),
          .labels = podTemplate["metadata"]["labels"].stringMap(),
          .owner = workload.identity,
          .planned = true};
  readScheduling(podTemplate, pod);
  if (workload.identity.kind == "DaemonSet") pod.constraints = withDaemonTolerations(*pod.constraints);
  return {"", readDraft(std::move(pod), podTemplate), replicas};
}

void amend(Workload::Task& task, const std::function<void(Constraints&)>& change) {
  auto constraints = std::make_shared<Constraints>(*task.draft.pod.constraints);
  change(*constraints);
  task.draft.pod.constraints = std::move(constraints);
}

void readGang(const json::Value& spec, Workload& workload) {
  workload.gang = true;
  workload.minAvailable = readCount(spec["minAvailable"]);
  for (const auto& value : spec["tasks"].items()) {
    Workload::Task& task =
        workload.tasks.emplace_back(readTask(workload, value["template"], readCount(value["replicas"]).value_or(0)));
    task.name = value["name"] ? value["name"].string() : fmt::format("default{}", workload.tasks.size() - 1);
    task.minAvailable = readCount(value["minAvailable"]);
    task.draft.pod.labels["volcano.sh/task-spec"] = task.name;
    task.draft.pod.labels["volcano.sh/job-name"] = workload.identity.name;
    if (value["template"]["spec"]["schedulerName"]) continue;
    amend(task, [&](Constraints& it) {
      it.schedulerName = spec["schedulerName"] ? spec["schedulerName"].string() : "volcano";
    });
  }
}

Workload readWorkload(const json::Value& object, std::string_view kind, std::string ns) {
  const json::Value metadata = object["metadata"];
  const json::Value name =
      metadata["name"] || !metadata["generateName"] ? metadata["name"].required() : metadata["generateName"];
  Workload workload{std::move(ns), {std::string(kind), name.string()}};
  const json::Value spec = kind == "CronJob" ? object["spec"]["jobTemplate"]["spec"] : object["spec"];
  if (groupOf(object) == kVolcano) {
    readGang(spec, workload);
  } else {
    const bool suspended = kind == "CronJob" && object["spec"]["suspend"].boolean();
    Workload::Task& task =
        workload.tasks.emplace_back(readTask(workload, spec["template"], suspended ? 0 : replicasOf(spec, kind)));
    workload.selector = kind == "ReplicationController" ? selectorOf(spec["selector"].stringMap())
                                                        : readLabelSelector(spec["selector"]).value_or(Selector());
    if (spec["volumeClaimTemplates"]) amend(task, [](Constraints& it) { it.unmodelled = {"volumes"}; });
  }
  // In a dump, a Job or CronJob without pods is one that isn't running.
  const bool isBatch = kind == "Job" || kind == "CronJob";
  workload.inactive =
      (kind == "ReplicaSet" && !metadata["ownerReferences"].items().empty()) || (isBatch && metadata["uid"]);
  return workload;
}

Manifest readKnown(const json::Value& object, std::string_view kind, std::string_view defaultNamespace) {
  if (kind == "Node") return std::make_shared<const Node>(readNode(object));
  if (kind == "Pod" && !object["metadata"]["uid"].text().empty()) return std::make_shared<const Pod>(readPod(object));
  const std::string_view given = object["metadata"]["namespace"].text(), ns = given.empty() ? defaultNamespace : given;
  if (kind == "Pod") {
    Draft draft = readDraft(readPodWithoutDemand(object), object);
    draft.pod.ns = ns;
    return draft;
  }
  if (kind == "ExtendedResource") {
    Registration registration = readRegistration(object);
    registration.store = Store::File;
    return registration;
  }
  if (kind != "Event" && std::ranges::count(kRuleKinds, kind, &RuleKind::kind) == 0)
    return readWorkload(object, kind, std::string(ns));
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
    const auto* known = std::ranges::find_if(kKinds, [&](auto name) {
      return name.size() == kind.size() && strncasecmp(name.data(), kind.data(), name.size()) == 0;
    });
    if (known != std::end(kKinds) && std::ranges::count(kGroups, groupOf(object)) > 0) {
      if (*known != kind) object["kind"].fail(fmt::format("did you mean \"{}\"?", *known));
      return readKnown(object, kind, defaultNamespace);
    }
    if (groupOf(object) == "allot.dev" && kind != "CronHorizontalPodAutoscaler")
      object["kind"].fail("is no kind of allot.dev");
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
