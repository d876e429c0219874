#include "aggregator/cluster/decode/resources.h"

#include "shared/base/error.h"

namespace allot {
namespace {

Requirements readRequirements(const json::Value& value) {
  return {readQuantities(value["requests"]), readQuantities(value["limits"])};
}

PodResourceSpec::ContainerSpec readContainerSpec(const json::Value& container, Role role) {
  const auto restarts = [](const json::Value& policy) { return policy["restartPolicy"].text() == "RestartContainer"; };
  return {.name = container["name"].string(),
          .role = role,
          .resources = readRequirements(container["resources"]),
          .image = container["image"].scalar(),
          .restartsOnResize = std::ranges::any_of(container["resizePolicy"].items(), restarts)};
}

/// Adds what the kubelet has allocated and applied. During an in-place resize, that differs from the spec.
void addActualResources(PodResourceSpec& result, const json::Value& statuses) {
  for (const auto& status : statuses.items()) {
    const json::Value resources = status["resources"];
    if (!resources) continue;
    for (auto& container : result.containers) {
      if (container.name != status["name"].text()) continue;
      container.actual = readRequirements(resources);
      for (const auto& [name, quantity] : readQuantities(status["allocatedResources"])) {
        Quantity& actual = container.actual->requests[name];
        actual = std::max(actual, quantity);
      }
    }
  }
}

void checkResources(const json::Value& owner) {
  for (const auto* misplaced : {"requests", "limits"}) {
    if (owner[misplaced]) owner[misplaced].fail("belongs under `resources`; check the indentation");
  }
  if (owner["resource"]) owner["resource"].fail("unknown field; did you mean \"resources\"?");
  for (const auto& [key, quantities] : owner["resources"].members()) {
    if (key == "claims") continue;
    if (key != "requests" && key != "limits")
      quantities.fail("unknown field; `resources` holds requests, limits and claims");
    for (const auto& [name, quantity] : quantities.members()) {
      if (!isStandardResource(name) && !contains(name, "/"))
        quantity.fail("is no resource: write cpu, memory, ephemeral-storage, hugepages-SIZE or DOMAIN/NAME");
    }
  }
}

}  // namespace

bool isStandardResource(std::string_view name) {
  return name == kCpu || name == kMemory || name == "ephemeral-storage" || name.starts_with("hugepages-");
}

Quantities readQuantities(const json::Value& value) {
  Quantities quantities;
  // The API server takes a key without a value as 0.
  for (const auto& [name, text] : value.members())
    quantities[std::string(name)] = text ? text.parsed(Quantity::parse) : Quantity();
  return quantities;
}

PodResourceSpec readResourceSpec(const json::Value& spec, const json::Value& status) {
  PodResourceSpec result{.pod = readRequirements(spec["resources"]), .overhead = readQuantities(spec["overhead"])};
  const std::vector<json::Value> initContainers = spec["initContainers"].items();
  const std::vector<json::Value> containers = spec["containers"].items();
  result.containers.reserve(initContainers.size() + containers.size());
  for (const auto& container : initContainers) {
    const Role role = container["restartPolicy"].text() == "Always" ? Role::Sidecar : Role::Init;
    result.containers.push_back(readContainerSpec(container, role));
  }
  for (const auto& container : containers) result.containers.push_back(readContainerSpec(container, Role::App));
  addActualResources(result, status["containerStatuses"]);
  addActualResources(result, status["initContainerStatuses"]);
  result.resizeInfeasible = status["resize"].text() == "Infeasible";
  for (const auto& condition : status["conditions"].items()) {
    if (condition["type"].text() == "PodResizePending")
      result.resizeInfeasible = condition["reason"].text() == "Infeasible";
  }
  return result;
}

void checkSpelling(const json::Value& spec) {
  if (spec["containers"].items().empty()) spec["containers"].fail("must list at least one container");
  checkResources(spec);
  for (const auto* list : {"initContainers", "containers"}) {
    for (const auto& container : spec[list].items()) checkResources(container.required());
  }
}

}  // namespace allot
