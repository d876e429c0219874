#pragma once

#include <variant>

#include "core/model/constraints.h"
#include "core/model/object.h"
#include "shared/model/quantity.h"

// Dynamic resource allocation, as in resource.k8s.io/v1. Where an object uses a feature that Allot doesn't model, its
// member `unmodelled` names that feature, in words that can follow "uses".
namespace allot {

/// A pod's `spec.resourceClaims`.
struct PodDevices {
  /// It names either a claim or a template.
  struct Entry {
    std::string name;
    std::string claimName;
    std::string templateName;
    /// From the pod's status: the claim that was made from the template. It is empty where none was needed.
    std::optional<std::string> generatedClaim;
  };
  std::vector<Entry> entries;
};

struct DeviceRequest {
  std::string name;
  std::string deviceClass;
  std::vector<std::string> selectors;  ///< CEL expressions, which must all hold.
  std::optional<int64_t> count;        ///< Absent where it asks for all matching devices.
  std::string unmodelled;
};

struct DeviceClaim {
  std::vector<DeviceRequest> requests;
  std::string unmodelled;
};

struct DeviceName {
  std::string driver, pool, device;

  std::string key() const { return driver + "/" + pool + "/" + device; }
};

struct ResourceClaim : Object {
  static constexpr std::string_view kKind = "ResourceClaim";
  struct Allocation {
    std::vector<DeviceName> devices;             ///< Without those that it has admin access to, which stay free.
    std::vector<NodeSelectorTerm> nodeSelector;  ///< Empty where every node can use it.
  };

  DeviceClaim spec;
  bool terminating = false;
  std::optional<Allocation> allocation;
  std::vector<std::string> reservedFor;  ///< The names of its consumers.
};

struct ResourceClaimTemplate : Object {
  static constexpr std::string_view kKind = "ResourceClaimTemplate";
  DeviceClaim spec;
};

struct DeviceClass : Object {
  static constexpr std::string_view kKind = "DeviceClass";
  std::vector<std::string> selectors;
};

/// The value of an attribute or a capacity. It is `std::monostate` for a type that Allot can't compare, as a version.
using DeviceValue = std::variant<std::monostate, bool, int64_t, std::string, Quantity>;

struct Device {
  std::string name;
  ByName<DeviceValue> attributes, capacity;  ///< By DOMAIN/NAME.
  bool shareable = false;                    ///< It has `allowMultipleAllocations`.
  std::string unmodelled;
};

struct ResourceSlice : Object {
  static constexpr std::string_view kKind = "ResourceSlice";
  std::string driver;
  std::string pool;
  int64_t generation = 0;
  std::optional<int64_t> slicesInPool;
  /// With neither of these, every node can use its devices.
  std::string nodeName;
  std::vector<NodeSelectorTerm> nodeSelector;
  std::vector<Device> devices;
  std::string unmodelled;  ///< Where this is set, its devices are not known.
};

}  // namespace allot
