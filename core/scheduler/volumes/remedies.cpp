#include "core/scheduler/volumes/remedies.h"

#include <fmt/core.h>

#include "shared/model/quantity.h"

namespace allot {

std::string remedyForMissingVolume(const PodClaim& claim) {
  return fmt::format("restore the PersistentVolume {}, or replace the claim {} with an empty one",
                     claim.spec->volumeName, claim.ref.name);
}

std::string remedyForDistantVolume(const PodClaim& claim, const VolumeTopology& topology) {
  return fmt::format("add or free a node with {}, where the volume of the claim {} is", topology.format(),
                     claim.ref.name);
}

std::string remedyForUnboundClaim(const PodClaim& claim, const Node& node) {
  const std::string& name = claim.ref.name;
  if (!claim.spec->volumeName.empty()) {
    return fmt::format(
        "make the PersistentVolume {} available to the claim {}, with the class and size that it asks for",
        claim.spec->volumeName, name);
  }
  const std::string newVolume = "a PersistentVolume of " + formatQuantity(claim.spec->storage);
  const StorageClass* storageClass = claim.storageClass;
  if (claim.className.empty()) {
    if (claim.spec->storageClass) return fmt::format("create {} with no class for the claim {}", newVolume, name);
    return fmt::format("make a StorageClass the default, or name one in the claim {}", name);
  }
  if (storageClass == nullptr) {
    return fmt::format("create the StorageClass {}, or replace the claim {} with one of a class that exists",
                       claim.className, name);
  }
  if (claim.state == PodClaim::State::Delayed && !claim.selectedNode.empty() && claim.selectedNode != node.name) {
    return fmt::format("make room on {}, or remove the annotation volume.kubernetes.io/selected-node from the claim {}",
                       claim.selectedNode, name);
  }
  if (storageClass->provisioner.empty()) {
    const std::string where = storageClass->waitsForConsumer ? " that " + node.name + " can use" : "";
    return fmt::format("create {} in the class {}{}, for the claim {}", newVolume, claim.className, where, name);
  }
  if (claim.state == PodClaim::State::Delayed) {
    return fmt::format("add or free a node with {}, where the class {} makes its volumes",
                       storageClass->allowedTopologies.format(), claim.className);
  }
  return fmt::format("see why {} has made no volume: kubectl describe pvc -n {} {}", storageClass->provisioner,
                     claim.ref.ns, name);
}

std::string remedyForUnusableClaim(const PodClaim& claim) {
  const std::string name = claim.ref.qualifiedName();
  if (claim.refusal->code == reason::kVolumeMissing) return remedyForMissingVolume(claim);
  if (claim.refusal->code == reason::kClaimInUse) return "rename the ephemeral volume, or delete the claim " + name;
  if (claim.spec != nullptr) return fmt::format("let the deletion of the claim {} finish, and create it again", name);
  if (claim.source != PodVolume::Source::Ephemeral) return "create the claim " + name;
  return fmt::format("see in the pod's Events why the claim {} has not been created", name);
}

}  // namespace allot
