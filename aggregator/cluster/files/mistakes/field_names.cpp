#include "aggregator/cluster/files/mistakes/field_names.h"

#include <algorithm>

#include "aggregator/cluster/files/mistakes/known_kinds.h"
#include "core/model/kinds/workload.h"
#include "shared/base/error.h"
#include "shared/base/spelling.h"

namespace allot {
namespace {

/// One mapping in a manifest, or each in a list of them. Names are separated by spaces.
struct Shape {
  std::string_view fields;  ///< Those that matter, and any valid one that is spelled much like them.
  std::string_view strays;  ///< Fields of other levels that end up here by mistake.
  bool isClosed = false;    ///< It can hold nothing but `fields`.
  bool isAbovePod = false;  ///< The fields of a pod's spec are strays too.
  std::vector<std::pair<std::string_view, const Shape*>> parts;
};

constexpr std::string_view kPodSpecFields =
    "containers initContainers nodeSelector nodeName affinity tolerations topologySpreadConstraints priorityClassName "
    "schedulerName runtimeClassName serviceAccountName hostNetwork volumes resourceClaims resources schedulingGates";

struct Shapes {
  Shape labelSelector{.fields = "matchLabels matchExpressions", .isClosed = true};
  Shape nodeTerm{.fields = "matchExpressions matchFields", .isClosed = true};
  Shape nodeSelector{.fields = "nodeSelectorTerms", .isClosed = true, .parts = {{"nodeSelectorTerms", &nodeTerm}}};
  Shape podTerm{.fields = "labelSelector topologyKey namespaces namespaceSelector matchLabelKeys mismatchLabelKeys",
                .strays = "matchLabels matchExpressions podAffinityTerm weight",
                .parts = {{"labelSelector", &labelSelector}, {"namespaceSelector", &labelSelector}}};
  Shape nodeAffinity{
      .fields = "requiredDuringSchedulingIgnoredDuringExecution preferredDuringSchedulingIgnoredDuringExecution",
      .isClosed = true,
      .parts = {{"requiredDuringSchedulingIgnoredDuringExecution", &nodeSelector}}};
  Shape podAffinity{.fields = nodeAffinity.fields,
                    .isClosed = true,
                    .parts = {{"requiredDuringSchedulingIgnoredDuringExecution", &podTerm}}};
  Shape affinity{
      .fields = "nodeAffinity podAffinity podAntiAffinity",
      .isClosed = true,
      .parts = {{"nodeAffinity", &nodeAffinity}, {"podAffinity", &podAffinity}, {"podAntiAffinity", &podAffinity}}};
  Shape toleration{.fields = "key operator value effect tolerationSeconds"};
  Shape spread{.fields =
                   "maxSkew topologyKey whenUnsatisfiable labelSelector minDomains matchLabelKeys "
                   "nodeAffinityPolicy nodeTaintsPolicy",
               .strays = "matchLabels matchExpressions",
               .parts = {{"labelSelector", &labelSelector}}};
  Shape port{.fields = "hostPort containerPort protocol"};
  Shape container{.fields = "resources ports restartPolicy securityContext",
                  .strays =
                      "replicas hostPort nodeSelector nodeName affinity tolerations topologySpreadConstraints "
                      "priorityClassName volumes initContainers containers",
                  .parts = {{"ports", &port}}};
  Shape volume{.fields = "persistentVolumeClaim ephemeral", .strays = "claimName"};
  Shape podSpec{.fields = kPodSpecFields,
                .strays =
                    "replicas strategy volumeClaimTemplates nodeAffinity podAffinity podAntiAffinity "
                    "priorityClass runtimeClass ports",
                .parts = {{"containers", &container},
                          {"initContainers", &container},
                          {"affinity", &affinity},
                          {"tolerations", &toleration},
                          {"topologySpreadConstraints", &spread},
                          {"volumes", &volume}}};
  Shape metadata{.fields = "namespace labels annotations", .strays = "replicas", .isAbovePod = true};
  Shape podTemplate{.fields = "metadata spec",
                    .strays = "replicas labels strategy volumeClaimTemplates",
                    .isAbovePod = true,
                    .parts = {{"metadata", &metadata}, {"spec", &podSpec}}};

  Shape rollingUpdate{.fields = "maxSurge maxUnavailable partition"};
  Shape strategy{
      .fields = "type rollingUpdate", .strays = rollingUpdate.fields, .parts = {{"rollingUpdate", &rollingUpdate}}};
  Shape deployment{.fields = "replicas selector template strategy paused",
                   .strays = "updateStrategy rollingUpdate maxSurge maxUnavailable replicaCount volumeClaimTemplates",
                   .isAbovePod = true,
                   .parts = {{"template", &podTemplate}, {"strategy", &strategy}}};
  Shape statefulOrDaemonSet{
      .fields = "replicas selector template updateStrategy volumeClaimTemplates podManagementPolicy",
      .strays = "strategy rollingUpdate maxSurge maxUnavailable replicaCount",
      .isAbovePod = true,
      .parts = {{"template", &podTemplate}, {"updateStrategy", &strategy}}};
  Shape job{
      .fields = "parallelism completions suspend template", .isAbovePod = true, .parts = {{"template", &podTemplate}}};
  Shape jobTemplate{
      .fields = "metadata spec", .strays = "parallelism completions", .isAbovePod = true, .parts = {{"spec", &job}}};
  Shape cronJob{.fields = "jobTemplate suspend",
                .strays = "parallelism completions",
                .isAbovePod = true,
                .parts = {{"jobTemplate", &jobTemplate}}};
  Shape volcanoTask{.fields = "replicas minAvailable template", .parts = {{"template", &podTemplate}}};
  Shape volcanoJob{.fields = "minAvailable tasks", .parts = {{"tasks", &volcanoTask}}};
  Shape otherWorkload{.fields = "replicas selector template", .parts = {{"template", &podTemplate}}};
  Shape hpa{.fields = "scaleTargetRef minReplicas maxReplicas"};
  Shape budget{.fields = "selector minAvailable maxUnavailable unhealthyPodEvictionPolicy",
               .parts = {{"selector", &labelSelector}}};
  Shape quota{.fields = "hard scopes scopeSelector", .isClosed = true};

  /// Null for a kind that is not checked.
  const Shape* specOf(std::string_view kind, std::string_view group) const {
    if (kind == "Pod") return &podSpec;
    if (kind == "Deployment") return &deployment;
    if (kind == "StatefulSet" || kind == "DaemonSet") return &statefulOrDaemonSet;
    if (kind == "Job") return contains(group, ".") ? &volcanoJob : &job;
    if (kind == "CronJob") return &cronJob;
    if (kind == "HorizontalPodAutoscaler") return &hpa;
    if (kind == "PodDisruptionBudget") return &budget;
    if (kind == "ResourceQuota") return &quota;
    return std::ranges::count(Workload::kKinds, kind) > 0 ? &otherWorkload : nullptr;
  }
};

bool listsName(std::string_view names, std::string_view name) {
  for (size_t at = names.find(name); at != std::string_view::npos && !name.empty(); at = names.find(name, at + 1)) {
    const size_t end = at + name.size();
    if ((at == 0 || names[at - 1] == ' ') && (end == names.size() || names[end] == ' ')) return true;
  }
  return false;
}

/// The one of `fields` that `key` misspells, or nothing. A short name must be closer, or other words would match it.
std::string_view fieldMeantBy(std::string_view key, std::string_view fields) {
  constexpr size_t kLongName = 8;
  for (const std::string_view field : split(fields, ' ')) {
    const size_t allowed = field.size() >= kLongName ? 2 : 1;
    const size_t lengthsApart = std::max(key.size(), field.size()) - std::min(key.size(), field.size());
    if (lengthsApart <= allowed && editDistance(key, field) <= allowed) return field;
  }
  return {};
}

void checkUnlistedField(std::string_view key, const json::Value& value, const Shape& shape) {
  if (listsName(shape.strays, key) || (shape.isAbovePod && listsName(kPodSpecFields, key)))
    value.fail("is no field at this level; check its name and its indentation");
  if (const std::string_view meant = fieldMeantBy(key, shape.fields); !meant.empty())
    value.fail(fmt::format("unknown field; did you mean \"{}\"?", meant));
  if (shape.isClosed) value.fail(fmt::format("unknown field; this level holds only: {}", shape.fields));
}

void checkShape(const json::Value& value, const Shape& shape) {
  if (value.type() == json::Value::Type::Array) {
    for (const json::Value& item : value.items()) checkShape(item, shape);
  }
  if (value.type() != json::Value::Type::Object) return;
  for (const auto& [key, member] : value.members()) {
    if (!member) continue;
    if (!listsName(shape.fields, key)) checkUnlistedField(key, member, shape);
    const bool namesSomething = key == "name" || key == "namespace" || key == "image";
    if (namesSomething && member.type() == json::Value::Type::String && contains(member.text(), "{{"))
      member.fail("holds a placeholder that was not filled in");
    for (const auto& [name, part] : shape.parts) {
      if (name == key) checkShape(member, *part);
    }
  }
}

}  // namespace

void checkFieldNames(const json::Value& object, std::string_view kind) {
  static const Shapes kShapes;
  const Shape* spec = kShapes.specOf(kind, apiGroupOf(object["apiVersion"].text()));
  if (spec == nullptr) return;
  checkShape(object, {.fields = "apiVersion metadata spec",
                      .strays = "replicas namespace template strategy volumeClaimTemplates",
                      .isAbovePod = true,
                      .parts = {{"metadata", &kShapes.metadata}, {"spec", spec}}});
}

}  // namespace allot
