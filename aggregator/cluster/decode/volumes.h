#pragma once

#include <array>

#include "core/model/kinds/volumes.h"
#include "shared/json/value.h"

namespace allot {

/// It is older than `storageClassName`, and still wins over it.
constexpr std::string_view kBetaClassAnnotation = "volume.beta.kubernetes.io/storage-class";
constexpr std::string_view kBindCompletedAnnotation = "pv.kubernetes.io/bind-completed";
constexpr std::string_view kSelectedNodeAnnotation = "volume.kubernetes.io/selected-node";
constexpr std::string_view kDefaultClassAnnotation = "storageclass.kubernetes.io/is-default-class";
constexpr std::string_view kBetaDefaultClassAnnotation = "storageclass.beta.kubernetes.io/is-default-class";
constexpr std::string_view kMigratedPluginsAnnotation = "storage.alpha.kubernetes.io/migrated-plugins";

/// An in-tree volume plugin whose volumes count against a CSI driver's limit.
struct MigratedPlugin {
  std::string_view source;  ///< Its member in a pod's volume, or in the spec of a PersistentVolume.
  std::string_view handle;  ///< The member of that which names the volume.
  std::string_view name;
  std::string_view driver;
  std::string_view zoneKey;  ///< The driver's own label for zones. Empty where the migration leaves zones as they are.
};
constexpr std::array<MigratedPlugin, 5> kMigratedPlugins{{
    {"awsElasticBlockStore", "volumeID", "kubernetes.io/aws-ebs", "ebs.csi.aws.com", "topology.ebs.csi.aws.com/zone"},
    {"gcePersistentDisk", "pdName", "kubernetes.io/gce-pd", "pd.csi.storage.gke.io", "topology.gke.io/zone"},
    {"cinder", "volumeID", "kubernetes.io/cinder", "cinder.csi.openstack.org",
     "topology.cinder.csi.openstack.org/zone"},
    {"azureDisk", "diskURI", "kubernetes.io/azure-disk", "disk.csi.azure.com", ""},
    {"portworxVolume", "volumeID", "kubernetes.io/portworx-volume", "pxd.portworx.com", ""},
}};
/// The other sources of a PersistentVolume that are attached to a node.
constexpr std::array<std::string_view, 3> kAttachedSources{"iscsi", "fc", "vsphereVolume"};
/// The parameters of a StorageClass by which provisioners are told a zone.
constexpr std::array<std::string_view, 9> kZoneParameters{"zone",
                                                          "zones",
                                                          "zoneId",
                                                          "zoneid",
                                                          "availability",
                                                          "availabilityZone",
                                                          "availability-zone",
                                                          "availability_zone",
                                                          "availabilityDomain"};

/// `object` is a pod or a template. Null where it has no volume that the scheduler looks at.
std::shared_ptr<const PodVolumes> readPodVolumes(const json::Value& object);
/// Adds a StatefulSet's `volumeClaimTemplates` to the volumes of its template, which may be null.
std::shared_ptr<const PodVolumes> withClaimTemplates(const std::shared_ptr<const PodVolumes>& volumes,
                                                     const json::Value& templates);

// Each of these takes the whole object.
PersistentVolumeClaim readPersistentVolumeClaim(const json::Value& object);
PersistentVolume readPersistentVolume(const json::Value& object);
StorageClass readStorageClass(const json::Value& object);
CsiNode readCsiNode(const json::Value& object);
CsiDriver readCsiDriver(const json::Value& object);
CsiStorageCapacity readCsiStorageCapacity(const json::Value& object);
VolumeAttachment readVolumeAttachment(const json::Value& object);

}  // namespace allot
