#include "aggregator/cluster/decode/devices.h"
#include "aggregator/cluster/kinds/groups.h"
#include "core/model/kinds/devices.h"

namespace allot {

// A driver's opaque `config` may hold a secret, and so may the data in a claim's `status.devices`. Neither is stored.
std::vector<KindDefinition> deviceKinds() {
  using namespace stored;
  const Field exactly = partOf(
      "exactly", {"deviceClassName", "selectors", "allocationMode", "count", "adminAccess", partOf("capacity", {})});
  const Field claimSpec =
      partOf("spec", {partOf("devices", {partOf("requests", {"name", exactly, partOf("firstAvailable", {"name"})}),
                                         partOf("constraints", {})})});
  const Field allocation =
      partOf("allocation",
             {"nodeSelector", partOf("devices", {partOf("results", {"driver", "pool", "device", "adminAccess"})})});
  const Field devices =
      partOf("devices", {"name", "attributes", "capacity", "allowMultipleAllocations", "nodeName", "nodeSelector",
                         "bindingConditions", "bindsToNode", partOf("consumesCounters", {}), partOf("taints", {})});
  return {
      {.resource = {ResourceClaim::kKind, kResourceApiVersion, "resourceclaims"},
       .decode = fromObject<readResourceClaim>,
       .stored = {"apiVersion", metadata({"deletionTimestamp"}), claimSpec,
                  partOf("status", {allocation, partOf("reservedFor", {"name"})})}},
      {.resource = {ResourceClaimTemplate::kKind, kResourceApiVersion, "resourceclaimtemplates"},
       .decode = fromObject<readResourceClaimTemplate>,
       .stored = {"apiVersion", metadata(), partOf("spec", {claimSpec})}},
      {.resource = {DeviceClass::kKind, kResourceApiVersion, "deviceclasses"},
       .decode = fromObject<readDeviceClass>,
       .stored = {"apiVersion", metadata(), partOf("spec", {"selectors"})},
       .namespaced = false},
      {.resource = {ResourceSlice::kKind, kResourceApiVersion, "resourceslices"},
       .decode = fromObject<readResourceSlice>,
       .stored = {"apiVersion", metadata(),
                  partOf("spec", {"driver", "pool", "nodeName", "nodeSelector", "allNodes", "perDeviceNodeSelection",
                                  devices})},
       .namespaced = false},
  };
}

}  // namespace allot
