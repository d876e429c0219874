#include "aggregator/cluster/decode/decode.h"

#include <algorithm>
#include <array>

#include "aggregator/cluster/decode/resources.h"
#include "aggregator/cluster/decode/scheduling.h"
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

/// A CronJob names each of its Jobs after the scheduled time, in minutes since 1970.
bool isCronJobSuffix(std::string_view suffix) {
  const auto minutes = parseInteger(suffix);
  return minutes > 25'000'000 && minutes < 40'000'000;  // From 2017 to 2046.
}

/// The workload that owns the pod. A Deployment or CronJob is recognised by the name of the ReplicaSet or Job that it
/// made, so that those kinds need no watch.
Owner ownerOf(const json::Value& metadata, const Pod& pod) {
  for (const auto& reference : metadata["ownerReferences"].items()) {
    if (!reference["controller"].boolean() || reference["kind"].text() == "Node") continue;
    Owner owner{reference["kind"].string(), reference["name"].string()};
    const size_t dash = owner.name.rfind('-');
    if (dash == std::string::npos) return owner;
    const std::string suffix = owner.name.substr(dash + 1);
    const std::string* hash = lookup(pod.labels, "pod-template-hash");
    if (owner.kind == "ReplicaSet" && hash != nullptr && *hash == suffix)
      return {"Deployment", owner.name.substr(0, dash)};
    if (owner.kind == "Job" && isCronJobSuffix(suffix)) return {"CronJob", owner.name.substr(0, dash)};
    return owner;
  }
  return {"Pod", pod.name};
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
            .unschedulable = object["spec"]["unschedulable"].boolean()};
  for (const auto& taint : object["spec"]["taints"].items()) {
    if (taint["effect"].text() != "PreferNoSchedule")
      node.taints.push_back({taint["key"].string(), taint["value"].string(), taint["effect"].string()});
  }
  if (!status["allocatable"]) node.allocatable = node.state.capacity;  // As the API server defaults it.
  for (const auto& condition : status["conditions"].items()) {
    if (condition["type"].text() == "Ready") node.ready = condition["status"].scalar() == "True";
  }
  return node;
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
          .labels = metadata["labels"].stringMap(),
          .priority = spec["priority"].integer().value_or(0),
          .terminating = static_cast<bool>(metadata["deletionTimestamp"]),
          .resizing = static_cast<bool>(status["resize"])};
  if (pod.ns.empty()) pod.ns = "default";
  const json::Value mirrored = metadata["annotations"]["kubernetes.io/config.mirror"];
  pod.cgroupUid = mirrored ? mirrored.string() : pod.uid;
  pod.owner = ownerOf(metadata, pod);
  readStatuses(status["initContainerStatuses"], pod);
  readStatuses(status["containerStatuses"], pod);
  pod.eviction = readEviction(spec, status, pod);
  readScheduling(object, pod);
  for (const auto& condition : status["conditions"].items()) {
    pod.resizing = pod.resizing || condition["type"].text().starts_with("PodResize");
  }
  return pod;
}

Pod readPod(const json::Value& object) {
  Pod pod = readPodWithoutRequests(object);
  PodResourceSpec resources = readResourceSpec(object["spec"].required(), object["status"]);
  applyDefaults(resources, {});
  // The pods of a workload mostly have the same requests, so they share one copy to save memory.
  thread_local std::array<std::shared_ptr<const EffectiveRequests>, 1024> recent;
  auto& known = recent.at(std::hash<std::string>()(pod.owner.name) % recent.size());
  EffectiveRequests requests = effectiveRequestsOf(resources);
  if (!known || *known != requests) known = std::make_shared<const EffectiveRequests>(std::move(requests));
  pod.effective = known;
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
  try {
    const std::string ns = object["metadata"]["namespace"].scalar();
    const std::string name = object["metadata"]["name"].scalar();
    return fmt::format("{} {}{}{}", kind, ns, ns.empty() ? "" : "/", name.empty() ? "without a name" : name);
  } catch (const Error&) {
    return std::string(kind);
  }
}

}  // namespace allot
