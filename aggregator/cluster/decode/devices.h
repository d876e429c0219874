#pragma once

#include "core/model/pod.h"
#include "shared/json/value.h"

namespace allot {

// In core/model/kinds/devices.h.
struct DeviceClass;
struct ResourceClaim;
struct ResourceClaimTemplate;
struct ResourceSlice;

constexpr std::string_view kResourceApiVersion = "resource.k8s.io/v1";

/// `object` is a pod or a template. Null where it has no resource claims.
std::shared_ptr<const PodDevices> readPodDevices(const json::Value& object);

ResourceClaim readResourceClaim(const json::Value& object);
ResourceClaimTemplate readResourceClaimTemplate(const json::Value& object);
DeviceClass readDeviceClass(const json::Value& object);
ResourceSlice readResourceSlice(const json::Value& object);

}  // namespace allot
