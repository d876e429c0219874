#include "aggregator/controllers/placement/patches.h"

#include <optional>

#include "aggregator/cluster/decode/constraints.h"
#include "aggregator/cluster/decode/scheduling.h"
#include "shared/http/url.h"
#include "shared/json/typed.h"
#include "shared/kube/config.h"

namespace allot {

static void to_json(json::Tree& out, const Requirement& requirement) {
  out["key"] = requirement.key;
  out["operator"] = kSelectorOperators.at(static_cast<size_t>(requirement.op));
  if (!requirement.values.empty()) out["values"] = requirement.values;
}

static void to_json(json::Tree& out, const NodeSelectorTerm& term) {
  out = json::Tree::object();
  if (!term.labels.empty()) out["matchExpressions"] = term.labels;
  if (!term.fields.empty()) out["matchFields"] = term.fields;
}

static void to_json(json::Tree& out, const Toleration& toleration) {
  out["key"] = toleration.key;
  if (!toleration.op.empty()) out["operator"] = toleration.op;
  out["value"] = toleration.value;
  out["effect"] = toleration.effect;
  if (toleration.seconds) out["tolerationSeconds"] = *toleration.seconds;
}

namespace {

constexpr auto kRequired = "requiredDuringSchedulingIgnoredDuringExecution";

struct SchedulingGate {
  std::string name;
  bool remove = false;  ///< In a strategic merge patch.
};

void to_json(json::Tree& out, const SchedulingGate& gate) {
  if (gate.remove) out["$patch"] = "delete";
  out["name"] = gate.name;
}

struct Affinity {
  std::vector<NodeSelectorTerm> requiredNodeTerms;
};

void to_json(json::Tree& out, const Affinity& affinity) {
  out["nodeAffinity"][kRequired]["nodeSelectorTerms"] = affinity.requiredNodeTerms;
}

/// What is empty here stays as it is in the pod.
struct PodPatch {
  Labels annotations;
  std::optional<std::vector<SchedulingGate>> gates;
  std::optional<std::vector<Toleration>> tolerations;
  std::optional<Affinity> affinity;
};

void to_json(json::Tree& out, const PodPatch& patch) {
  out = json::Tree::object();
  if (!patch.annotations.empty()) out["metadata"]["annotations"] = patch.annotations;
  if (patch.gates) out["spec"]["schedulingGates"] = *patch.gates;
  if (patch.tolerations) out["spec"]["tolerations"] = *patch.tolerations;
  if (patch.affinity) out["spec"]["affinity"] = *patch.affinity;
}

struct AdmissionResponse {
  std::string uid;
  std::vector<runtime::PatchOperation> patch;
};

void to_json(json::Tree& out, const AdmissionResponse& response) {
  out["apiVersion"] = "admission.k8s.io/v1";
  out["kind"] = "AdmissionReview";
  out["response"]["uid"] = response.uid;
  out["response"]["allowed"] = true;
  if (response.patch.empty()) return;
  out["response"]["patchType"] = "JSONPatch";
  out["response"]["patch"] = kube::encodeBase64(runtime::encodePatch(response.patch));
}

std::string pathOf(const Pod& pod) {
  return fmt::format("/api/v1/namespaces/{}/pods/{}", http::escape(pod.ns), http::escape(pod.name));
}

/// The second annotation is how we later tell our cost from one that the user has set.
Labels costAnnotations(int64_t cost) {
  return {{std::string(kDeletionCostAnnotation), std::to_string(cost)},
          {std::string(kOwnDeletionCostAnnotation), std::to_string(cost)}};
}

runtime::Action mergePatch(const Pod& pod, const PodPatch& patch) {
  return {.key = pod.uid,
          .verb = runtime::Verb::MergePatch,
          .path = pathOf(pod) + "?fieldManager=allot",
          .when = {.resourceVersion = pod.scheduling.resourceVersion},
          .body = json::encode(patch),
          .needs = runtime::Permission{.verb = "patch", .resource = "pods", .ns = pod.ns}};
}

std::vector<SchedulingGate> gatesOfOthers(const Pod& pod) {
  std::vector<SchedulingGate> gates;
  for (const std::string& name : pod.scheduling.gates) {
    if (name != kSchedulingGateName) gates.push_back({.name = name});
  }
  return gates;
}

template <class Value>
runtime::PatchOperation add(const std::string& path, const Value& value) {
  return {.op = "add", .path = path, .value = json::encode(value)};
}

}  // namespace

runtime::Action releasePod(const PlacementActions::Release& release, Time time) {
  const Pod& pod = *release.pod;
  const Decision& decision = release.decision;
  PodPatch patch{.gates = gatesOfOthers(pod)};
  if (release.cost) patch.annotations = costAnnotations(*release.cost);
  if (decision.subset) {
    const Subset& subset = *decision.chosenSubset();
    const Constraints& narrowed = *release.constraints;
    const int64_t addedTolerations = std::ssize(narrowed.tolerations) - std::ssize(pod.constraints->tolerations);
    patch.annotations[std::string(kPlacementAnnotation)] =
        formatAssignment({.policy = decision.policy->meta.name,
                          .subset = subset.name,
                          .rank = static_cast<int64_t>(*decision.subset),
                          .addedExpressions = std::ssize(subset.nodes),
                          .addedTolerations = addedTolerations,
                          .released = time});
    if (addedTolerations > 0) patch.tolerations = narrowed.tolerations;
    if (!subset.nodes.empty()) patch.affinity = Affinity{narrowed.nodeAffinity};
  }
  return mergePatch(pod, patch);
}

runtime::Action setDeletionCost(const Pod& pod, int64_t cost) {
  return mergePatch(pod, {.annotations = costAnnotations(cost)});
}

runtime::Action deletePod(const Pod& pod) {
  return {.key = pod.uid,
          .verb = runtime::Verb::Delete,
          .path = pathOf(pod),
          .when = {.uid = pod.uid, .resourceVersion = pod.scheduling.resourceVersion}};
}

runtime::Action readPodAgain(const Pod& pod) {
  return {.key = pod.uid, .verb = runtime::Verb::Get, .path = pathOf(pod)};
}

runtime::Action removeGate(const Pod& pod) {
  const SchedulingGate removal{.name = std::string(kSchedulingGateName), .remove = true};
  return {.key = pod.uid,
          .verb = runtime::Verb::StrategicMergePatch,
          .path = pathOf(pod),
          .body = json::encode(PodPatch{.gates = std::vector<SchedulingGate>{removal}})};
}

runtime::PatchOperation addGate(const Pod& pod) {
  const SchedulingGate gate{.name = std::string(kSchedulingGateName)};
  if (pod.scheduling.gates.empty()) return add("/spec/schedulingGates", std::vector<SchedulingGate>{gate});
  return add("/spec/schedulingGates/-", gate);
}

runtime::PatchOperation setRequiredNodeAffinity(const std::vector<NodeSelectorTerm>& terms, AffinityPresent present) {
  const json::Tree affinity = Affinity{terms};
  if (present == AffinityPresent::Nothing) return add("/spec/affinity", affinity);
  const json::Tree& nodeAffinity = affinity.at("nodeAffinity");
  if (present == AffinityPresent::Affinity) return add("/spec/affinity/nodeAffinity", nodeAffinity);
  return add(std::string("/spec/affinity/nodeAffinity/") + kRequired, nodeAffinity.at(kRequired));
}

runtime::PatchOperation setSchedulerName(std::string_view name) { return add("/spec/schedulerName", name); }

runtime::PatchOperation setAnnotations(const Labels& annotations) { return add("/metadata/annotations", annotations); }

std::string encodeAdmissionResponse(const std::string& uid, const std::vector<runtime::PatchOperation>& patch) {
  return json::encode(AdmissionResponse{.uid = uid, .patch = patch});
}

}  // namespace allot
