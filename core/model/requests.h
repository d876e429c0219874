#pragma once

#include <set>
#include <string>
#include <vector>

#include "shared/base/text.h"
#include "shared/model/quantity.h"

namespace allot {

using Quantities = ByName<Quantity>;
using Amounts = ByName<Amount>;

/// 0 where `amounts` doesn't name it.
Amount amountIn(const Amounts& amounts, std::string_view resource);
Amounts amountsOf(const Quantities& quantities);

struct Requirements {
  Quantities requests, limits;
};

enum class Role { App, Sidecar, Init };
enum class Qos { BestEffort, Burstable, Guaranteed };
std::string_view nameOf(Role role);
std::string_view nameOf(Qos qos);

/// The resources in a pod's spec, exactly as they are written.
struct PodResourceSpec {
  struct ContainerSpec {
    std::string name;
    Role role = Role::App;
    Requirements resources;
    std::string image;
    std::optional<Requirements> actual;  ///< From its status: what it runs with now.
    bool restartsOnResize = false;       ///< By its `resizePolicy`, for either resource.
  };
  std::vector<ContainerSpec> containers;  ///< Init containers first, in order.
  Requirements pod;                       ///< `spec.resources`
  Quantities overhead;
  bool resizeInfeasible = false;
};

/// Fills in what the API server would. First a limit sets a missing request. Then the LimitRange's `defaults` set
/// what is still missing.
void applyDefaults(PodResourceSpec& spec, const Requirements& defaults);

struct Container {
  std::string name;
  Role role = Role::App;
  Amounts requests, limits;
  std::string image;
  bool restartsOnResize = false;
  bool operator==(const Container&) const = default;
};

/// What a pod takes of a node.
struct EffectiveRequests {
  std::vector<Container> containers;
  Amounts requests, limits;
  Amounts podLimits;  ///< Of `spec.resources`. They bind containers that have none.
  bool hasPodResources = false;
  ByName<std::string> setByInit;  ///< For each request that an init container decides, that container.
  Qos qos = Qos::BestEffort;
  /// What it counts as in a node's score, where a container without a request has 100m and 200Mi.
  Amount scoredCpu, scoredMemory;
  bool operator==(const EffectiveRequests&) const = default;
};

/// Adds up the containers, the pod's own resources and its overhead, as kube-scheduler does.
EffectiveRequests effectiveRequestsOf(const PodResourceSpec& spec);

/// Whether neither the container nor its pod limits `resource`. A limit of 0 is none.
bool isUnbounded(const EffectiveRequests& effective, const Container& container, std::string_view resource);

}  // namespace allot
