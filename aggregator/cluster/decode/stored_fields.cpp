#include "aggregator/cluster/decode/stored_fields.h"

#include <algorithm>
#include <vector>

#include "aggregator/cluster/decode/volcano.h"
#include "core/model/kinds/workload.h"
#include "core/model/pod.h"
#include "shared/json/writer.h"
#include "shared/model/extended.h"

// History ends up in backups, so nothing that may hold a secret belongs in these lists: no environment, no command or
// arguments, and no annotation but by name. Neither does a field that changes with every write, such as
// resourceVersion, because each change stores the object again.
namespace allot {
namespace {

using json::Value;
using Test = bool (*)(const Value&);

/// A member of an object. If it is a list, the rest describes each of its items.
struct Field {
  Field(const char* itsName) : name(itsName) {}
  Field(std::string_view itsName) : name(itsName) {}

  std::string_view name;
  bool whole = true;
  std::vector<Field> members;                                 ///< Those that are kept, unless it is kept whole.
  Test keepItem = nullptr;                                    ///< Which items of a list are kept. Null keeps all.
  Test keepIfParent = nullptr;                                ///< Asked about the object that holds it. Null keeps it.
  void (*addMembers)(json::Writer&, const Value&) = nullptr;  ///< Writes members that are derived from it.
};
using Fields = std::vector<Field>;

/// Keeps only `members` of it. Without any, it only shows that the field is there.
Field partOf(std::string_view name, Fields members, Test keepItem = nullptr) {
  Field field(name);
  field.whole = false;
  field.members = std::move(members);
  field.keepItem = keepItem;
  return field;
}

Field onlyIf(Test keepIfParent, Field field) {
  field.keepIfParent = keepIfParent;
  return field;
}

bool isUnnamed(const Value& metadata) { return !metadata["name"]; }
bool isEvicted(const Value& status) { return status["reason"].text() == "Evicted"; }
bool isReady(const Value& condition) { return condition["type"].text() == "Ready"; }
bool isScheduled(const Value& condition) { return condition["type"].text() == "PodScheduled"; }
bool datesEviction(const Value& condition) {
  return isReady(condition) || condition["type"].text() == "DisruptionTarget";
}
bool isUsedPodCondition(const Value& condition) {
  return isScheduled(condition) || datesEviction(condition) || condition["type"].text().starts_with("PodResize");
}
bool isClaimedOrLimited(const Value& volume) {
  return volume["persistentVolumeClaim"] || volume["ephemeral"] || volume["emptyDir"]["sizeLimit"];
}
bool managesSpec(const Value& entry) { return static_cast<bool>(entry["fieldsV1"]["f:spec"]); }

/// Of a Volcano container's command line, only the two flags that Allot reads are kept.
void addVolcanoFlags(json::Writer& out, const Value& container) {
  const std::optional<VolcanoFlags> flags = readVolcanoFlags(container);
  if (!flags) return;
  out.key("args").array([&] {
    for (const std::string& name : flags->schedulerNames) out.value("--scheduler-name=" + name);
    for (const std::string& label : flags->nodeSelector) out.value("--node-selector=" + label);
  });
}

Field containers(std::string_view name) {
  Field field = partOf(name, {"name", "image", "restartPolicy", partOf("resources", {"requests", "limits"}),
                              partOf("ports", {"containerPort", "hostPort", "hostIP", "protocol"})});
  field.addMembers = addVolcanoFlags;
  return field;
}

Field containerStatuses(std::string_view name) {
  const Field terminated = partOf("terminated", {"reason", "containerID", "exitCode", "finishedAt"});
  return partOf(
      name, {"name", "containerID", "restartCount", "allocatedResources", partOf("resources", {"requests", "limits"}),
             partOf("state", {partOf("running", {"startedAt"}), partOf("waiting", {"reason"}), terminated}),
             partOf("lastState", {terminated})});
}

/// What every kind's metadata keeps, and `more`.
Field metadata(Fields more = {}) {
  more.insert(more.end(), {"name", onlyIf(isUnnamed, "generateName"), "namespace", "uid", "creationTimestamp"});
  return partOf("metadata", std::move(more));
}

/// Who last wrote the spec, or one of `specFields` in it.
Field managedFields(Fields specFields) {
  return partOf("managedFields", {"manager", "time", partOf("fieldsV1", {partOf("f:spec", std::move(specFields))})},
                managesSpec);
}

Field ownerReferences() { return partOf("ownerReferences", {"kind", "name", "controller"}); }

Fields podFields() {
  const Field annotations =
      partOf("annotations", {"kubernetes.io/config.mirror", kSchedulerAnnotation, kPlacementAnnotation,
                             kDeletionCostAnnotation, kOwnDeletionCostAnnotation});
  const Field volumes = partOf(
      "volumes", {partOf("persistentVolumeClaim", {}), partOf("ephemeral", {}), partOf("emptyDir", {"sizeLimit"})},
      isClaimedOrLimited);
  const Field conditions =
      partOf("conditions",
             {"type", "status", "reason", onlyIf(isScheduled, "message"), onlyIf(datesEviction, "lastTransitionTime")},
             isUsedPodCondition);
  return {metadata({"labels", "deletionTimestamp", annotations, ownerReferences()}),
          partOf("spec", {"nodeName", "priority", "schedulerName", "schedulingGates", "nodeSelector", "tolerations",
                          "affinity", "topologySpreadConstraints", "hostNetwork", "runtimeClassName", "overhead",
                          partOf("resources", {"requests", "limits"}), partOf("resourceClaims", {"name"}), volumes,
                          containers("containers"), containers("initContainers")}),
          partOf("status", {"phase", "reason", onlyIf(isEvicted, "message"), "resize", conditions,
                            containerStatuses("containerStatuses"), containerStatuses("initContainerStatuses")})};
}

Fields nodeFields() {
  return {partOf("metadata", {"name", "labels", partOf("annotations", {kOwnedAnnotation})}),
          partOf("spec", {"unschedulable", partOf("taints", {"key", "value", "effect"})}),
          partOf("status", {"capacity", "allocatable", partOf("conditions", {"type", "status"}, isReady)})};
}

Fields workloadFields() {
  const Field podTemplate = partOf("template", podFields());
  const Fields common{"replicas", "parallelism", "completions", "suspend", "selector", podTemplate};
  Fields spec = common;
  spec.insert(spec.end(),
              {partOf("volumeClaimTemplates", {}), partOf("jobTemplate", {partOf("spec", common)}),
               // A Volcano Job has these.
               "minAvailable", "schedulerName", partOf("tasks", {"name", "replicas", "minAvailable", podTemplate})});
  return {"apiVersion", metadata({ownerReferences(), managedFields({partOf("f:replicas", {})})}),
          partOf("spec", std::move(spec))};
}

ByName<Fields> fieldsByKind() {
  const Fields ownKind{"apiVersion", metadata(), "spec", "status"};
  ByName<Fields> kinds{
      {"Pod", podFields()},
      {"Node", nodeFields()},
      {"ResourcePolicy", ownKind},
      {"SchedulerDomain", ownKind},
      {"ExtendedResource", {"apiVersion", metadata(), "spec"}},
      {"CronHorizontalPodAutoscaler", {"apiVersion", metadata({managedFields({})}), "spec", "status"}},
      {"HorizontalPodAutoscaler",
       {"apiVersion", metadata({managedFields({partOf("f:minReplicas", {})})}),
        partOf("spec", {"scaleTargetRef", "minReplicas", "maxReplicas"})}},
      {"ResourceQuota", {"apiVersion", metadata(), partOf("spec", {"hard", "scopes", "scopeSelector"})}},
      {"PodDisruptionBudget",
       {"apiVersion", metadata(), partOf("spec", {"selector", "minAvailable", "maxUnavailable"}),
        partOf("status", {"observedGeneration", "expectedPods", "disruptionsAllowed"})}},
      {"Namespace", {"apiVersion", metadata({"labels"})}},
      {"LimitRange", {"apiVersion", metadata(), partOf("spec", {"limits"})}},
      {"RuntimeClass", {"apiVersion", metadata(), "overhead", "scheduling"}},
      {"Event",
       {"apiVersion", metadata(), partOf("involvedObject", {"kind", "name"}), partOf("regarding", {"kind", "name"}),
        partOf("source", {"component"}), "reportingComponent", "reason", "message", "note", "lastTimestamp",
        "eventTime"}},
  };
  for (const std::string_view kind : Workload::kKinds) kinds.emplace(kind, workloadFields());
  return kinds;
}

void writeField(json::Writer& out, const Value& value, const Field& field);

void writeMembers(json::Writer& out, const Value& object, const Fields& fields) {
  for (const auto& [name, value] : object.members()) {
    const auto field = std::ranges::find(fields, name, &Field::name);
    if (field == fields.end() || !value) continue;
    if (field->keepIfParent == nullptr || field->keepIfParent(object)) writeField(out.key(name), value, *field);
  }
}

void writeField(json::Writer& out, const Value& value, const Field& field) {
  const Value::Type type = value.type();
  if (field.whole && type == Value::Type::String) {
    out.value(value.text());  // This is quicker than `dump`.
  } else if (field.whole) {
    out.raw(value.dump());
  } else if (type == Value::Type::Array) {
    out.array([&] {
      for (const Value& item : value.items()) {
        if (field.keepItem == nullptr || field.keepItem(item)) writeField(out, item, field);
      }
    });
  } else {
    // A value of the wrong type is not kept, since nobody knows what it holds.
    out.object([&] {
      if (type != Value::Type::Object) return;
      writeMembers(out, value, field.members);
      if (field.addMembers != nullptr) field.addMembers(out, value);
    });
  }
}

}  // namespace

std::string storedFieldsOf(const Value& object, std::string_view kind) {
  static const ByName<Fields> kFieldsByKind = fieldsByKind();
  static const Fields kOfOtherKinds{"apiVersion", metadata()};
  const Fields* fields = lookup(kFieldsByKind, kind);
  return json::objectText(
      [&](json::Writer& out) { writeMembers(out, object, fields == nullptr ? kOfOtherKinds : *fields); });
}

}  // namespace allot
