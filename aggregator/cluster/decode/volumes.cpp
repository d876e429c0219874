#include "aggregator/cluster/decode/volumes.h"

#include <fmt/core.h>

#include "aggregator/cluster/decode/constraints.h"
#include "shared/model/fields.h"

namespace allot {
namespace {

std::optional<Amount> readStorageSize(const json::Value& value) {
  if (!value) return std::nullopt;
  return value.parsed(Quantity::parse).amount("storage");
}

AccessModes readAccessModes(const json::Value& list) {
  constexpr std::array<std::string_view, 4> kNames{"ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany",
                                                   "ReadWriteOncePod"};
  std::array<bool, kNames.size()> has{};
  for (const json::Value& mode : list.items()) has.at(readEnum<size_t>(mode, kNames)) = true;
  return {has[0], has[1], has[2], has[3]};
}

bool isBlockMode(const json::Value& spec) {
  return readEnum<int>(spec["volumeMode"], std::array<std::string_view, 2>{"Filesystem", "Block"}) == 1;
}

std::optional<std::string> readClassName(const json::Value& object) {
  if (const json::Value name = object["metadata"]["annotations"][kBetaClassAnnotation]) return name.scalar();
  if (const json::Value name = object["spec"]["storageClassName"]) return name.string();
  return std::nullopt;
}

/// `object` is a claim or a template for one.
ClaimSpec readClaimSpec(const json::Value& object) {
  const json::Value spec = object["spec"];
  return {.storageClass = readClassName(object),
          .storage = readStorageSize(spec["resources"]["requests"]["storage"]).value_or(Amount()),
          .accessModes = readAccessModes(spec["accessModes"]),
          .selector = readLabelSelector(spec["selector"]).value_or(Selector()),
          .block = isBlockMode(spec),
          .attributesClass = spec["volumeAttributesClassName"].string(),
          .volumeName = spec["volumeName"].string(),
          .dataSourceKind = spec[spec["dataSourceRef"] ? "dataSourceRef" : "dataSource"]["kind"].string()};
}

const MigratedPlugin* migratedPluginOf(const json::Value& volume) {
  for (const MigratedPlugin& plugin : kMigratedPlugins) {
    if (volume[plugin.source]) return &plugin;
  }
  return nullptr;
}

CsiVolume readMigratedVolume(const json::Value& volume, const MigratedPlugin& plugin) {
  std::string_view handle = volume[plugin.source][plugin.handle].text();
  // An EBS volume may be written as aws://ZONE/ID.
  if (handle.starts_with("aws://")) handle.remove_prefix(handle.rfind('/') + 1);
  return {std::string(plugin.driver), std::string(handle)};
}

std::vector<InlineDisk> readInlineDisks(const json::Value& volume) {
  std::vector<InlineDisk> disks;
  if (const json::Value ebs = volume["awsElasticBlockStore"]) disks.push_back({"ebs " + ebs["volumeID"].string()});
  if (const json::Value gce = volume["gcePersistentDisk"]) {
    disks.push_back({"gce " + gce["pdName"].string(), gce["readOnly"].boolean()});
  }
  if (const json::Value iscsi = volume["iscsi"]) {
    disks.push_back({"iscsi " + iscsi["iqn"].string(), iscsi["readOnly"].boolean()});
  }
  if (const json::Value rbd = volume["rbd"]) {
    const std::string_view pool = rbd["pool"].text().empty() ? "rbd" : rbd["pool"].text();
    for (const std::string& monitor : rbd["monitors"].strings()) {
      disks.push_back({fmt::format("rbd {}/{}/{}", monitor, pool, rbd["image"].text()), rbd["readOnly"].boolean()});
    }
  }
  return disks;
}

std::optional<PodVolume> readPodVolume(const json::Value& value) {
  // These are nearly all the volumes that there are.
  if (value["projected"] || value["configMap"] || value["secret"] || value["emptyDir"]) return std::nullopt;
  PodVolume volume{.name = value["name"].string()};
  if (const json::Value claim = value["persistentVolumeClaim"]) {
    volume.source = PodVolume::Source::Claim;
    volume.claimName = claim["claimName"].required().string();
  } else if (const json::Value ephemeral = value["ephemeral"]) {
    volume.source = PodVolume::Source::Ephemeral;
    volume.claimTemplate = std::make_shared<ClaimSpec>(readClaimSpec(ephemeral["volumeClaimTemplate"].required()));
  } else {
    volume.disks = readInlineDisks(value);
    if (const MigratedPlugin* plugin = migratedPluginOf(value)) volume.migrated = readMigratedVolume(value, *plugin);
    if (volume.disks.empty() && !volume.migrated) return std::nullopt;
  }
  return volume;
}

/// The scheduler matches a volume against a node's labels alone, so `matchFields` holds on every node.
VolumeTopology readVolumeAffinity(const json::Value& required) {
  if (!required) return {};
  VolumeTopology affinity{.terms = {}};
  for (NodeSelectorTerm& term : readNodeSelector(required)) {
    if (!term.labels.empty() || !term.fields.empty()) affinity.terms.push_back(std::move(term.labels));
  }
  return affinity;
}

/// A volume in several zones has them in one label, with "__" between them. A label with an empty part is ignored.
Selector zonesInLabels(const Labels& labels) {
  Selector zones;
  for (const std::string_view key : {kZoneLabel, kBetaZoneLabel, kRegionLabel, kBetaRegionLabel}) {
    const std::string* label = lookup(labels, key);
    if (label == nullptr) continue;
    Requirement zone{std::string(key)};
    for (size_t start = 0; start <= label->size();) {
      const size_t end = std::min(label->find("__", start), label->size());
      zone.values.push_back(label->substr(start, end - start));
      start = end + 2;
    }
    if (std::ranges::count(zone.values, "") == 0) zones.push_back(std::move(zone));
  }
  return zones;
}

/// False where no term has the key.
bool renameTopologyKey(VolumeTopology& topology, std::string_view from, std::string_view to) {
  bool found = false;
  for (Selector& term : topology.terms) {
    for (Requirement& requirement : term) {
      if (requirement.key != from) continue;
      requirement.key = to;
      found = true;
    }
  }
  return found;
}

/// The migration moves the zone, from the node affinity or else from the labels, to the driver's own key.
VolumeTopology affinityAfterMigration(const PersistentVolume& volume, const MigratedPlugin& plugin) {
  VolumeTopology affinity = volume.nodeAffinity;
  if (plugin.zoneKey.empty() || renameTopologyKey(affinity, kZoneLabel, plugin.zoneKey)) return affinity;
  if (renameTopologyKey(affinity, kBetaZoneLabel, plugin.zoneKey)) {
    renameTopologyKey(affinity, kBetaRegionLabel, kRegionLabel);
    return affinity;
  }
  const auto isZone = [](const Requirement& label) { return label.key == kZoneLabel || label.key == kBetaZoneLabel; };
  const auto zone = std::ranges::find_if(volume.zones, isZone);
  if (zone == volume.zones.end()) return affinity;
  for (Selector& term : affinity.terms) {
    term.push_back({std::string(plugin.zoneKey), Requirement::Operator::In, zone->values});
  }
  if (zone->key == kBetaZoneLabel) renameTopologyKey(affinity, kBetaRegionLabel, kRegionLabel);
  return affinity;
}

VolumeTopology readAllowedTopologies(const json::Value& list) {
  if (list.items().empty()) return {};
  VolumeTopology allowed{.terms = {}};
  for (const json::Value& item : list.items()) {
    Selector term;
    for (const json::Value& label : item["matchLabelExpressions"].items()) {
      term.push_back({label["key"].required().string(), Requirement::Operator::In, label["values"].strings()});
    }
    if (!term.empty()) allowed.terms.push_back(std::move(term));
  }
  return allowed;
}

}  // namespace

std::shared_ptr<const PodVolumes> readPodVolumes(const json::Value& object) {
  PodVolumes volumes;
  for (const json::Value& value : object["spec"]["volumes"].items()) {
    if (std::optional<PodVolume> volume = readPodVolume(value)) volumes.all.push_back(std::move(*volume));
  }
  return volumes.all.empty() ? nullptr : std::make_shared<const PodVolumes>(std::move(volumes));
}

std::shared_ptr<const PodVolumes> withClaimTemplates(const std::shared_ptr<const PodVolumes>& volumes,
                                                     const json::Value& templates) {
  if (templates.items().empty()) return volumes;
  PodVolumes all;
  for (const json::Value& claim : templates.items()) {
    all.all.push_back({.name = claim["metadata"]["name"].required().string(),
                       .source = PodVolume::Source::ClaimTemplate,
                       .claimTemplate = std::make_shared<ClaimSpec>(readClaimSpec(claim))});
  }
  // A claim template takes the place of the pod's own volume of that name.
  for (const PodVolume& own : volumes ? volumes->all : std::vector<PodVolume>()) {
    if (std::ranges::count(all.all, own.name, &PodVolume::name) == 0) all.all.push_back(own);
  }
  return std::make_shared<const PodVolumes>(std::move(all));
}

PersistentVolumeClaim readPersistentVolumeClaim(const json::Value& object) {
  const json::Value metadata = object["metadata"];
  const json::Value annotations = metadata["annotations"];
  const std::string_view phase = object["status"]["phase"].text();
  PersistentVolumeClaim claim{.spec = readClaimSpec(object)};
  claim.state = {.exists = !metadata["uid"].text().empty() || !phase.empty(),
                 .bound = !claim.spec.volumeName.empty() && (annotations[kBindCompletedAnnotation] || phase == "Bound"),
                 .lost = phase == "Lost",
                 .deleting = static_cast<bool>(metadata["deletionTimestamp"]),
                 .selectedNode = annotations[kSelectedNodeAnnotation].scalar(),
                 .allocated = readStorageSize(object["status"]["allocatedResources"]["storage"]).value_or(Amount()),
                 .capacity = readStorageSize(object["status"]["capacity"]["storage"])};
  for (const json::Value& owner : metadata["ownerReferences"].items()) {
    if (owner["controller"].boolean() && owner["kind"].text() == "Pod") claim.state.ownerPod = owner["name"].string();
  }
  return claim;
}

PersistentVolume readPersistentVolume(const json::Value& object) {
  const json::Value spec = object["spec"];
  const std::string_view phase = object["status"]["phase"].text();
  PersistentVolume volume{.labels = object["metadata"]["labels"].stringMap(),
                          .storageClass = readClassName(object).value_or(""),
                          .capacity = readStorageSize(spec["capacity"]["storage"]).value_or(Amount()),
                          .accessModes = readAccessModes(spec["accessModes"]),
                          .block = isBlockMode(spec),
                          .attributesClass = spec["volumeAttributesClassName"].string(),
                          .nodeAffinity = readVolumeAffinity(spec["nodeAffinity"]["required"]),
                          .available = phase.empty() || phase == "Pending" || phase == "Available",
                          .deleting = static_cast<bool>(object["metadata"]["deletionTimestamp"])};
  volume.zones = zonesInLabels(volume.labels);
  if (const json::Value claim = spec["claimRef"]) {
    volume.claimRef = {claim["namespace"].string(), claim["name"].string(), claim["uid"].string()};
  }
  if (const json::Value csi = spec["csi"]) {
    volume.csi = {csi["driver"].required().string(), csi["volumeHandle"].string()};
  } else if (const MigratedPlugin* plugin = migratedPluginOf(spec)) {
    volume.csi = readMigratedVolume(spec, *plugin);
    volume.inTreePlugin = plugin->name;
    volume.migratedAffinity = affinityAfterMigration(volume, *plugin);
  } else {
    const auto isItsSource = [&](std::string_view source) { return static_cast<bool>(spec[source]); };
    volume.attachesInTree = std::ranges::any_of(kAttachedSources, isItsSource);
  }
  return volume;
}

StorageClass readStorageClass(const json::Value& object) {
  constexpr std::array<std::string_view, 2> kModes{"Immediate", "WaitForFirstConsumer"};
  const json::Value annotations = object["metadata"]["annotations"];
  StorageClass storageClass{.provisioner = object["provisioner"].string(),
                            .waitsForConsumer = readEnum<int>(object["volumeBindingMode"], kModes) == 1,
                            .isDefault = annotations[kDefaultClassAnnotation].scalar() == "true" ||
                                         annotations[kBetaDefaultClassAnnotation].scalar() == "true",
                            .allowsExpansion = object["allowVolumeExpansion"].boolean(),
                            .allowedTopologies = readAllowedTopologies(object["allowedTopologies"])};
  if (storageClass.provisioner == "kubernetes.io/no-provisioner") storageClass.provisioner.clear();
  for (const std::string_view name : kZoneParameters) {
    if (storageClass.zoneParameter.empty()) storageClass.zoneParameter = object["parameters"][name].scalar();
  }
  storageClass.driver = storageClass.provisioner;
  for (const MigratedPlugin& plugin : kMigratedPlugins) {
    if (plugin.name == storageClass.provisioner) storageClass.driver = plugin.driver;
  }
  return storageClass;
}

CsiNode readCsiNode(const json::Value& object) {
  CsiNode node;
  for (const json::Value& driver : object["spec"]["drivers"].items()) {
    node.drivers[driver["name"].required().string()] = {driver["topologyKeys"].strings(),
                                                        readCount(driver["allocatable"]["count"])};
  }
  const json::Value plugins = object["metadata"]["annotations"][kMigratedPluginsAnnotation];
  for (const std::string_view plugin : split(plugins.text(), ',')) node.migratedPlugins.emplace_back(plugin);
  return node;
}

CsiDriver readCsiDriver(const json::Value& object) {
  const json::Value spec = object["spec"];
  return {.attachRequired = !spec["attachRequired"] || spec["attachRequired"].boolean(),
          .reportsCapacity = spec["storageCapacity"].boolean()};
}

CsiStorageCapacity readCsiStorageCapacity(const json::Value& object) {
  CsiStorageCapacity capacity{.storageClass = object["storageClassName"].string(),
                              .nodeTopology = {.terms = {}},
                              .capacity = readStorageSize(object["capacity"]),
                              .maxVolumeSize = readStorageSize(object["maximumVolumeSize"])};
  if (std::optional<Selector> nodes = readLabelSelector(object["nodeTopology"])) {
    capacity.nodeTopology.terms.push_back(std::move(*nodes));
  }
  return capacity;
}

VolumeAttachment readVolumeAttachment(const json::Value& object) {
  const json::Value spec = object["spec"];
  return {.attacher = spec["attacher"].string(),
          .node = spec["nodeName"].string(),
          .volume = spec["source"]["persistentVolumeName"].string()};
}

}  // namespace allot
