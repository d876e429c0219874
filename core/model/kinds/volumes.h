#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/pod.h"

// What the scheduler's four volume filters read.
namespace allot {

/// The nodes that can use a volume: those that match any one of `terms`.
struct VolumeTopology {
  std::vector<Selector> terms{Selector()};  ///< By default that is every node.

  bool operator==(const VolumeTopology&) const = default;
  bool includes(const Labels& node) const;
  bool isEverywhere() const { return terms.size() == 1 && terms.front().empty(); }
  /// Such as "zone=a or zone=b".
  std::string format() const;
};

struct AccessModes {
  bool readWriteOnce = false, readOnlyMany = false, readWriteMany = false, readWriteOncePod = false;

  bool operator==(const AccessModes&) const = default;
  bool covers(const AccessModes& wanted) const;
  int count() const;
  bool allowsManyNodes() const { return readOnlyMany || readWriteMany; }
};

/// A volume as its CSI driver knows it. An in-tree volume has the driver that it has been migrated to.
struct CsiVolume {
  std::string driver, handle;
};

/// What a PersistentVolumeClaim, or a template for one, asks for.
struct ClaimSpec {
  std::optional<std::string> storageClass;  ///< Unset, it gets the default class. Empty, it asks for no class.
  Amount storage;
  AccessModes accessModes;
  Selector selector;
  bool block = false;  ///< `volumeMode: Block`.
  std::string attributesClass;
  std::string volumeName;
  std::string dataSourceKind;  ///< Of the snapshot or the claim that a new volume is to be filled from.
};

/// A disk that a pod names itself, and that two pods on one node may not be able to share.
struct InlineDisk {
  std::string id;  ///< With the type in front. An RBD image has one entry for each of its monitors.
  bool shareable = false;
};

/// One of a pod's volumes that the scheduler looks at.
struct PodVolume {
  enum class Source { Claim, ClaimTemplate, Ephemeral, Inline };

  std::string name;
  Source source = Source::Inline;
  std::string claimName;                           ///< Of a Claim.
  std::shared_ptr<const ClaimSpec> claimTemplate;  ///< Of a ClaimTemplate or an Ephemeral volume.
  std::vector<InlineDisk> disks;
  std::optional<CsiVolume> migrated;  ///< Of an Inline volume.

  bool hasClaim() const { return source != Source::Inline; }
  /// The name of its claim in the pod `podName`.
  std::string claimIn(std::string_view podName) const;
};

struct PodVolumes {
  std::vector<PodVolume> all;
};

struct PersistentVolumeClaim : Object {
  static constexpr std::string_view kKind = "PersistentVolumeClaim";

  /// What the cluster has done with it. A manifest says none of this.
  struct State {
    bool exists = false;  ///< It has a UID or a phase.
    bool bound = false;
    bool lost = false;
    bool deleting = false;
    std::string selectedNode;        ///< The node for which its volume is being provisioned.
    std::string ownerPod;            ///< The pod whose ephemeral volume it is.
    Amount allocated;                ///< What an expansion has asked the driver for.
    std::optional<Amount> capacity;  ///< The size that its volume has.
  };

  ClaimSpec spec;
  State state;
};

struct PersistentVolume : Object {
  static constexpr std::string_view kKind = "PersistentVolume";

  struct ClaimRef {
    std::string ns, name, uid;
  };

  Labels labels;
  std::string storageClass;
  Amount capacity;
  AccessModes accessModes;
  bool block = false;
  std::string attributesClass;
  VolumeTopology nodeAffinity;
  Selector zones;  ///< Its zone and region labels. One label may list several values.

  std::optional<CsiVolume> csi;
  std::string inTreePlugin;         ///< Set where `csi` is the result of a migration.
  VolumeTopology migratedAffinity;  ///< Its node affinity on a node that has migrated `inTreePlugin`.
  bool attachesInTree = false;      ///< It is attached to a node by something other than `csi`.

  std::optional<ClaimRef> claimRef;
  bool available = true;  ///< Its phase is Available, or is about to be.
  bool deleting = false;
};

struct StorageClass : Object {
  static constexpr std::string_view kKind = "StorageClass";

  std::string provisioner;  ///< Empty for `kubernetes.io/no-provisioner`.
  std::string driver;       ///< The provisioner, or the CSI driver that it has been migrated to.
  bool waitsForConsumer = false;
  bool isDefault = false;
  bool allowsExpansion = false;
  VolumeTopology allowedTopologies;
  std::string zoneParameter;  ///< The zones that its `parameters` name, as written. The scheduler doesn't read them.
};

struct CsiNode : Object {
  static constexpr std::string_view kKind = "CSINode";

  struct Driver {
    std::vector<std::string> topologyKeys;
    std::optional<int64_t> maxVolumes;
  };

  ByName<Driver> drivers;
  std::vector<std::string> migratedPlugins;
};

struct CsiDriver : Object {
  static constexpr std::string_view kKind = "CSIDriver";

  bool attachRequired = true;
  bool reportsCapacity = false;
};

struct CsiStorageCapacity : Object {
  static constexpr std::string_view kKind = "CSIStorageCapacity";

  std::string storageClass;
  VolumeTopology nodeTopology;
  std::optional<Amount> capacity;
  std::optional<Amount> maxVolumeSize;
};

struct VolumeAttachment : Object {
  static constexpr std::string_view kKind = "VolumeAttachment";

  std::string attacher, node, volume;
};

constexpr std::string_view kZoneLabel = "topology.kubernetes.io/zone";
constexpr std::string_view kRegionLabel = "topology.kubernetes.io/region";
constexpr std::string_view kBetaZoneLabel = "failure-domain.beta.kubernetes.io/zone";
constexpr std::string_view kBetaRegionLabel = "failure-domain.beta.kubernetes.io/region";

/// Whether a node agrees with a volume's zone and region labels. One that has no such label at all does.
bool isInZoneOf(const PersistentVolume& volume, const Labels& node);

}  // namespace allot
