#include "aggregator/cluster/decode/devices.h"

#include "aggregator/cluster/decode/constraints.h"
#include "core/model/kinds/devices.h"
#include "shared/model/fields.h"

namespace allot {
namespace {

/// The older versions have other shapes. An item of a list from the API server states no version.
std::string otherResourceVersionOf(const json::Value& object) {
  const std::string_view version = object["apiVersion"].text();
  return version.empty() || version == kResourceApiVersion ? "" : "the API version " + quote(version);
}

std::vector<std::string> readDeviceSelectors(const json::Value& list) {
  std::vector<std::string> expressions;
  for (const auto& selector : list.items()) expressions.push_back(selector["cel"]["expression"].required().string());
  return expressions;
}

DeviceRequest readDeviceRequest(const json::Value& value) {
  enum class Mode { ExactCount, All };
  constexpr std::array<std::string_view, 2> kModes{"ExactCount", "All"};

  DeviceRequest request{.name = value["name"].required().string()};
  if (!value["firstAvailable"].items().empty()) {
    request.unmodelled = "firstAvailable";
    return request;
  }
  const json::Value exactly = value["exactly"].required();
  request.deviceClass = exactly["deviceClassName"].required().string();
  request.selectors = readDeviceSelectors(exactly["selectors"]);
  const json::Value mode = exactly["allocationMode"];
  if (mode.text().empty() || readEnum<Mode>(mode, kModes) == Mode::ExactCount) {
    // The API server takes a count of 0 for one that was left out.
    request.count = std::max<int64_t>(readCount(exactly["count"]).value_or(1), 1);
  }
  if (exactly["adminAccess"].boolean()) request.unmodelled = "admin access";
  if (exactly["capacity"]) request.unmodelled = "consumable capacity";
  return request;
}

DeviceClaim readDeviceClaim(const json::Value& object, const json::Value& spec) {
  DeviceClaim claim{.unmodelled = otherResourceVersionOf(object)};
  if (!claim.unmodelled.empty()) return claim;
  for (const auto& request : spec["devices"]["requests"].items()) claim.requests.push_back(readDeviceRequest(request));
  if (!spec["devices"]["constraints"].items().empty()) claim.unmodelled = "constraints between devices";
  return claim;
}

ResourceClaim::Allocation readDeviceAllocation(const json::Value& value) {
  ResourceClaim::Allocation allocation{.nodeSelector = readNodeSelector(value["nodeSelector"])};
  for (const auto& result : value["devices"]["results"].items()) {
    if (result["adminAccess"].boolean()) continue;
    allocation.devices.push_back({result["driver"].string(), result["pool"].string(), result["device"].string()});
  }
  return allocation;
}

DeviceValue readDeviceAttribute(const json::Value& attribute) {
  if (const json::Value value = attribute["bool"]) return value.boolean();
  if (const std::optional<int64_t> value = attribute["int"].integer()) return *value;
  if (const json::Value value = attribute["string"]) return value.string();
  return std::monostate();
}

Device readDevice(const json::Value& value, const std::string& driver) {
  // A name without a domain is in the driver's.
  const auto qualified = [&](std::string_view name) {
    return contains(name, "/") ? std::string(name) : driver + "/" + std::string(name);
  };
  Device device{.name = value["name"].required().string(), .shareable = value["allowMultipleAllocations"].boolean()};
  for (const auto& [name, attribute] : value["attributes"].members()) {
    device.attributes[qualified(name)] = readDeviceAttribute(attribute);
  }
  for (const auto& [name, capacity] : value["capacity"].members()) {
    device.capacity[qualified(name)] = capacity["value"].required().parsed(Quantity::parse);
  }
  if (!value["consumesCounters"].items().empty()) device.unmodelled = "shared counters";
  if (!value["taints"].items().empty()) device.unmodelled = "taints";
  if (!value["bindingConditions"].items().empty() || value["bindsToNode"].boolean()) {
    device.unmodelled = "binding conditions";
  }
  if (value["nodeName"] || value["nodeSelector"]) device.unmodelled = "a node selection of its own";
  if (device.shareable) device.unmodelled = "consumable capacity";
  return device;
}

}  // namespace

std::shared_ptr<const PodDevices> readPodDevices(const json::Value& object) {
  PodDevices devices;
  for (const auto& item : object["spec"]["resourceClaims"].items()) {
    // Until Kubernetes 1.30, the two names were inside `source`.
    const json::Value source = item["source"] ? item["source"] : item;
    PodDevices::Entry entry{item["name"].required().string(), source["resourceClaimName"].string(),
                            source["resourceClaimTemplateName"].string()};
    if (entry.claimName.empty() == entry.templateName.empty()) {
      item.fail("must have either resourceClaimName or resourceClaimTemplateName");
    }
    for (const auto& status : object["status"]["resourceClaimStatuses"].items()) {
      if (status["name"].text() == entry.name) entry.generatedClaim = status["resourceClaimName"].string();
    }
    devices.entries.push_back(std::move(entry));
  }
  return devices.entries.empty() ? nullptr : std::make_shared<const PodDevices>(std::move(devices));
}

ResourceClaim readResourceClaim(const json::Value& object) {
  const json::Value status = object["status"];
  ResourceClaim claim{.spec = readDeviceClaim(object, object["spec"]),
                      .terminating = static_cast<bool>(object["metadata"]["deletionTimestamp"])};
  if (const json::Value allocation = status["allocation"]) claim.allocation = readDeviceAllocation(allocation);
  for (const auto& consumer : status["reservedFor"].items()) claim.reservedFor.push_back(consumer["name"].string());
  return claim;
}

ResourceClaimTemplate readResourceClaimTemplate(const json::Value& object) {
  return {.spec = readDeviceClaim(object, object["spec"]["spec"])};
}

DeviceClass readDeviceClass(const json::Value& object) {
  return {.selectors = readDeviceSelectors(object["spec"]["selectors"])};
}

ResourceSlice readResourceSlice(const json::Value& object) {
  const json::Value spec = object["spec"];
  ResourceSlice slice{.driver = spec["driver"].string(),
                      .pool = spec["pool"]["name"].string(),
                      .generation = spec["pool"]["generation"].integer().value_or(0),
                      .slicesInPool = spec["pool"]["resourceSliceCount"].integer(),
                      .nodeName = spec["nodeName"].string(),
                      .nodeSelector = readNodeSelector(spec["nodeSelector"]),
                      .unmodelled = otherResourceVersionOf(object)};
  if (!slice.unmodelled.empty()) return slice;
  spec["driver"].required();
  const bool statesNodes = !slice.nodeName.empty() || !slice.nodeSelector.empty() || spec["allNodes"].boolean() ||
                           spec["perDeviceNodeSelection"].boolean();
  if (!statesNodes) spec.fail("must have one of nodeName, nodeSelector, allNodes and perDeviceNodeSelection");
  for (const auto& device : spec["devices"].items()) slice.devices.push_back(readDevice(device, slice.driver));
  return slice;
}

}  // namespace allot
