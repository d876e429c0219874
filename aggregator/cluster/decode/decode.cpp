#include "aggregator/cluster/decode/decode.h"

#include <algorithm>

#include "aggregator/cluster/decode/acceptance.h"
#include "aggregator/cluster/decode/resources.h"
#include "aggregator/cluster/decode/scheduling.h"
#include "aggregator/cluster/decode/sharing.h"
#include "aggregator/cluster/decode/sizing.h"
#include "core/model/kinds/owners.h"
#include "shared/base/error.h"

namespace allot {
namespace {

/// The ID without the runtime in front of it, as in "containerd://ID".
std::string bareId(const json::Value& id) {
  const std::string_view text = id.text();
  return std::string(text.substr(text.rfind('/') + 1));
}

std::optional<Termination> readTermination(const json::Value& value) {
  if (!value) return std::nullopt;
  Termination termination{value["reason"].string(), bareId(value["containerID"]),
                          value["exitCode"].integer().value_or(0), value["finishedAt"].time()};
  if (termination.finished <= Time()) termination.finished.reset();
  return termination;
}

void readStatuses(const json::Value& list, Pod& pod) {
  const auto values = list.items();
  pod.statuses.reserve(pod.statuses.size() + values.size());
  for (const auto& value : values) {
    const json::Value state = value["state"];
    pod.statuses.push_back({value["name"].string(), bareId(value["containerID"]),
                            value["restartCount"].integer().value_or(0), state["running"]["startedAt"].time(),
                            state["waiting"]["reason"].string(), readTermination(state["terminated"]),
                            readTermination(value["lastState"]["terminated"])});
  }
}

/// Under pressure, the kubelet also gives the reason "Evicted" to a pod that it refuses to start. Such a pod has no
/// container statuses and is not marked as the target of a disruption.
bool wasEvicted(const json::Value& status, const Pod& pod) {
  if (status["reason"].text() != "Evicted") return false;
  const auto isDisruption = [](const json::Value& condition) { return condition["type"].text() == "DisruptionTarget"; };
  return !pod.statuses.empty() || std::ranges::any_of(status["conditions"].items(), isDisruption);
}

/// These are the only limits for which the kubelet evicts a pod.
bool limitsLocalStorage(const json::Value& spec) {
  const auto hasLimit = [](const json::Value& container) {
    return static_cast<bool>(container["resources"]["limits"]["ephemeral-storage"]);
  };
  const auto hasSizeLimit = [](const json::Value& volume) {
    return static_cast<bool>(volume["emptyDir"]["sizeLimit"]);
  };
  return std::ranges::any_of(spec["containers"].items(), hasLimit) ||
         std::ranges::any_of(spec["initContainers"].items(), hasLimit) ||
         std::ranges::any_of(spec["volumes"].items(), hasSizeLimit);
}

/// The kubelet sets this condition when it evicts under node pressure, and not when a pod is over its own limit.
bool showsNodePressure(const json::Value& condition) {
  return condition["type"].text() == "DisruptionTarget" && condition["reason"].text() == "TerminationByKubelet";
}

std::optional<Eviction> readEviction(const json::Value& spec, const json::Value& status, const Pod& pod) {
  if (!wasEvicted(status, pod)) return std::nullopt;
  Eviction eviction{std::string(trim(status["message"].text()))};
  for (const auto& container : pod.statuses) {
    if (container.terminated) eviction.time = std::max(eviction.time, container.terminated->finished);
  }
  for (const auto& condition : status["conditions"].items()) {
    if (condition["type"].text() == "DisruptionTarget" || (!eviction.time && condition["type"].text() == "Ready")) {
      eviction.time = condition["lastTransitionTime"].time();
    }
  }
  eviction.overOwnLimit =
      limitsLocalStorage(spec) && std::ranges::none_of(status["conditions"].items(), showsNodePressure);
  return eviction;
}

std::shared_ptr<const EffectiveRequests> shareRequests(EffectiveRequests requests) {
  TextHash names;
  for (const Container& container : requests.containers) {
    names.add(container.name);
    names.add(container.image);
  }
  size_t hash = names.value();
  for (const auto& entry : requests.requests) hash = hash * 31 + static_cast<size_t>(entry.second.value);
  for (const auto& entry : requests.limits) hash = hash * 31 + static_cast<size_t>(entry.second.value);
  static SharingPool<EffectiveRequests> pool;
  return pool.share(std::move(requests), hash);
}

}  // namespace

std::string readNameOrPrefix(const json::Value& metadata) {
  if (!metadata["name"] && metadata["generateName"]) return metadata["generateName"].string();
  return metadata["name"].required().string();
}

Node readNode(const json::Value& object) {
  const json::Value metadata = object["metadata"];
  const json::Value status = object["status"];
  Node node{.name = metadata["name"].required().string(),
            .labels = metadata["labels"].stringMap(),
            .state = readNodeCapacity(object),
            .allocatable = amountsOf(readQuantities(status["allocatable"])),
            .unschedulable = object["spec"]["unschedulable"].boolean(),
            .doNotDisrupt = metadata["annotations"][kDoNotDisruptAnnotation].scalar() == "true",
            .scaleDownDisabled = metadata["annotations"][kScaleDownDisabledAnnotation].scalar() == "true",
            .accepted = readAcceptedTypes(metadata)};
  for (const auto& taint : object["spec"]["taints"].items()) {
    std::vector<Taint>& taints = taint["effect"].text() == "PreferNoSchedule" ? node.softTaints : node.taints;
    taints.push_back({taint["key"].string(), taint["value"].string(), taint["effect"].string()});
  }
  for (const auto& image : status["images"].items()) {
    const Amount size(image["sizeBytes"].integer().value_or(0));
    for (const auto& name : image["names"].items())
      node.images.push_back({std::hash<std::string_view>()(name.text()), size});
  }
  if (!status["allocatable"]) node.allocatable = node.state.capacity;  // As the API server defaults it.
  for (const auto& condition : status["conditions"].items()) {
    if (condition["type"].text() == "Ready") node.ready = condition["status"].scalar() == "True";
  }
  return node;
}

SharedLabels readPodLabels(const json::Value& metadata) {
  Labels labels = metadata["labels"].stringMap();
  TextHash hash;
  for (const auto& [key, value] : labels) {
    hash.add(key);
    hash.add(value);
  }
  static SharingPool<Labels> pool;
  return SharedLabels(pool.share(std::move(labels), hash.value()));
}

Pod readPodWithoutRequests(const json::Value& object) {
  const json::Value metadata = object["metadata"];
  const json::Value spec = object["spec"];
  const json::Value status = object["status"];
  Pod pod{.ns = metadata["namespace"].string(),
          .name = readNameOrPrefix(metadata),
          .uid = metadata["uid"].string(),
          .node = spec["nodeName"].string(),
          .phase = status["phase"].string(),
          .labels = readPodLabels(metadata),
          .priority = spec["priority"].integer().value_or(0),
          .terminating = static_cast<bool>(metadata["deletionTimestamp"]),
          .resizing = static_cast<bool>(status["resize"])};
  if (pod.ns.empty()) pod.ns = "default";
  const json::Value mirrored = metadata["annotations"]["kubernetes.io/config.mirror"];
  pod.cgroupUid = mirrored ? mirrored.string() : pod.uid;
  readStatuses(status["initContainerStatuses"], pod);
  readStatuses(status["containerStatuses"], pod);
  pod.eviction = readEviction(spec, status, pod);
  readScheduling(object, pod);
  pod.owner = ownerByPodAlone(pod);
  for (const auto& condition : status["conditions"].items()) {
    pod.resizing = pod.resizing || condition["type"].text().starts_with("PodResize");
    if (condition["type"].text() != "PodResizePending") continue;
    pod.resizePending =
        condition["reason"].text() == "Infeasible" ? ResizePending::Infeasible : ResizePending::Deferred;
  }
  pod.accepted = readAcceptedTypes(metadata);
  pod.sizing = parseResizeRecord(metadata["annotations"][kSizingAnnotation].text());
  return pod;
}

Pod readPod(const json::Value& object) {
  Pod pod = readPodWithoutRequests(object);
  PodResourceSpec resources = readResourceSpec(object["spec"].required(), object["status"]);
  applyDefaults(resources, {});
  pod.effective = shareRequests(effectiveRequestsOf(resources));
  return pod;
}

ObjectRef refOf(const json::Value& object, std::string_view kind) {
  try {
    return {std::string(kind), object["metadata"]["namespace"].scalar(), object["metadata"]["name"].scalar()};
  } catch (const Error&) {
    return {std::string(kind)};
  }
}

std::string describeObject(const json::Value& object, std::string_view kind) {
  if (kind == "KubeSchedulerConfiguration") return std::string(kind);  // It never has a name.
  try {
    const std::string ns = object["metadata"]["namespace"].scalar();
    const std::string name = object["metadata"]["name"].scalar();
    return fmt::format("{} {}{}{}", kind, ns, ns.empty() ? "" : "/", name.empty() ? "without a name" : name);
  } catch (const Error&) {
    return std::string(kind);
  }
}

}  // namespace allot
