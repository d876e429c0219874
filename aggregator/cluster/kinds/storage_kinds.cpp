#include "aggregator/cluster/decode/volumes.h"
#include "aggregator/cluster/kinds/groups.h"

// A class's parameters, and a volume's attributes, mount options and addresses, may hold secrets. Of them all, history
// keeps only a class's zone.
namespace allot {
namespace {

constexpr std::string_view kStorageApi = "storage.k8s.io/v1";

stored::Fields persistentVolumeClaimFields() {
  using namespace stored;
  const Field annotations =
      partOf("annotations", {kBetaClassAnnotation, kBindCompletedAnnotation, kSelectedNodeAnnotation});
  return {"apiVersion", metadata({"deletionTimestamp", annotations, ownerReferences()}), claimSpec(),
          partOf("status", {"phase", partOf("allocatedResources", {"storage"}), partOf("capacity", {"storage"})})};
}

stored::Fields persistentVolumeFields() {
  using namespace stored;
  Field spec = partOf(
      "spec", {"capacity", "accessModes", "storageClassName", "volumeMode", "volumeAttributesClassName", "nodeAffinity",
               partOf("claimRef", {"namespace", "name", "uid"}), partOf("csi", {"driver", "volumeHandle"})});
  for (const MigratedPlugin& plugin : kMigratedPlugins) spec.members.push_back(partOf(plugin.source, {plugin.handle}));
  for (const std::string_view source : kAttachedSources) spec.members.push_back(partOf(source, {}));
  return {"apiVersion", metadata({"labels", "deletionTimestamp", partOf("annotations", {kBetaClassAnnotation})}), spec,
          partOf("status", {"phase"})};
}

stored::Fields storageClassFields() {
  using namespace stored;
  Field parameters = partOf("parameters", {});
  for (const std::string_view name : kZoneParameters) parameters.members.emplace_back(name);
  return {"apiVersion",
          metadata({partOf("annotations", {kDefaultClassAnnotation, kBetaDefaultClassAnnotation})}),
          "provisioner",
          "volumeBindingMode",
          "allowVolumeExpansion",
          "allowedTopologies",
          parameters};
}

}  // namespace

std::vector<KindDefinition> storageKinds() {
  using namespace stored;
  return {
      {.resource = {PersistentVolumeClaim::kKind, "v1", "persistentvolumeclaims"},
       .decode = fromObject<readPersistentVolumeClaim>,
       .stored = persistentVolumeClaimFields()},
      {.resource = {PersistentVolume::kKind, "v1", "persistentvolumes"},
       .decode = fromObject<readPersistentVolume>,
       .stored = persistentVolumeFields(),
       .namespaced = false},
      {.resource = {StorageClass::kKind, kStorageApi, "storageclasses"},
       .decode = fromObject<readStorageClass>,
       .stored = storageClassFields(),
       .namespaced = false},
      {.resource = {CsiNode::kKind, kStorageApi, "csinodes"},
       .decode = fromObject<readCsiNode>,
       .stored = {"apiVersion", metadata({partOf("annotations", {kMigratedPluginsAnnotation})}),
                  partOf("spec", {partOf("drivers", {"name", "topologyKeys", "allocatable"})})},
       .namespaced = false},
      {.resource = {CsiDriver::kKind, kStorageApi, "csidrivers"},
       .decode = fromObject<readCsiDriver>,
       .stored = {"apiVersion", metadata(), partOf("spec", {"attachRequired", "storageCapacity"})},
       .namespaced = false},
      {.resource = {CsiStorageCapacity::kKind, kStorageApi, "csistoragecapacities"},
       .decode = fromObject<readCsiStorageCapacity>,
       .stored = {"apiVersion", metadata(), "storageClassName", "nodeTopology", "capacity", "maximumVolumeSize"}},
      {.resource = {VolumeAttachment::kKind, kStorageApi, "volumeattachments"},
       .decode = ignoringStatus<fromObject<readVolumeAttachment>>,
       .stored = {"apiVersion", metadata(),
                  partOf("spec", {"attacher", "nodeName", partOf("source", {"persistentVolumeName"})})},
       .namespaced = false},
  };
}

}  // namespace allot
