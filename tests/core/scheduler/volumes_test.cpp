#include "core/model/kinds/volumes.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <deque>

#include "core/model/kinds/claim.h"
#include "core/scheduler/simulation.h"
#include "tests/core/manifests.h"

namespace allot::test::manifest {
namespace {

std::string storageObject(const std::string& kind, const std::string& name, const std::string& members) {
  return object("storage.k8s.io/v1", kind, name, members);
}

std::string storageClass(const std::string& name, const std::string& members = "provisioner: disk") {
  return storageObject("StorageClass", name, members);
}

std::string delayedClass(const std::string& members = "provisioner: disk") {
  return storageClass("fast", "volumeBindingMode: WaitForFirstConsumer, " + members);
}

std::string defaultClass(const std::string& name, int year, const std::string& provisioner) {
  return fmt::format(
      "{{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: {}, metadata: {{name: {}, creationTimestamp: "
      "'{}-01-01T00:00:00Z', annotations: {{storageclass.kubernetes.io/is-default-class: 'true'}}}}}}",
      provisioner, name, year);
}

std::string claimSpec(const std::string& members = "storageClassName: fast",
                      const std::string& mode = "ReadWriteOnce") {
  return fmt::format("spec: {{accessModes: [{}], resources: {{requests: {{storage: 2Gi}}}}, {}}}", mode, members);
}

/// The claim "data".
std::string claimWith(const std::string& members, const std::string& metadata = "") {
  return "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, " + metadata + "}, " + members + "}";
}

std::string boundClaim(const std::string& mode = "ReadWriteOnce", const std::string& metadata = "") {
  return claimWith(claimSpec("volumeName: pv", mode) + ", status: {phase: Bound}", metadata);
}

struct VolumeFields {
  std::string zone;
  std::string size = "2Gi";
  std::string spec = "csi: {driver: disk, volumeHandle: h}";
  std::string labels;
  std::string mode = "ReadWriteOnce";
};

std::string persistentVolume(const std::string& name, const VolumeFields& fields = {}) {
  const std::string affinity =
      "nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: "
      "topology.kubernetes.io/zone, operator: In, values: [" +
      fields.zone + "]}]}]}}, ";
  return fmt::format(
      "{{apiVersion: v1, kind: PersistentVolume, metadata: {{name: {}, labels: {{{}}}}}, "
      "spec: {{storageClassName: fast, accessModes: [{}], capacity: {{storage: {}}}, {}{}}}}}",
      name, fields.labels, fields.mode, fields.size, fields.zone.empty() ? "" : affinity, fields.spec);
}

std::string csiNode(const std::string& name, int limit = 9, const std::string& driver = "disk") {
  return storageObject("CSINode", name,
                       fmt::format("spec: {{drivers: [{{name: {}, topologyKeys: [topology.kubernetes.io/zone], "
                                   "allocatable: {{count: {}}}}}]}}",
                                   driver, limit));
}

std::string capacityIn(const std::string& zone, const std::string& size) {
  return storageObject("CSIStorageCapacity", zone,
                       fmt::format("storageClassName: fast, capacity: {}, "
                                   "nodeTopology: {{matchLabels: {{topology.kubernetes.io/zone: {}}}}}",
                                   size, zone));
}

constexpr const char* kUsesData = "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]";
constexpr const char* kNoProvisioner = "provisioner: kubernetes.io/no-provisioner";
constexpr const char* kOnlyZoneB =
    "provisioner: disk, allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: "
    "[b]}]}]";

std::string reportingDriver() { return storageObject("CSIDriver", "disk", "spec: {storageCapacity: true}"); }

std::string ephemeralVolume() {
  return "volumes: [{name: v, ephemeral: {volumeClaimTemplate: {" + claimSpec() + "}}}]";
}

/// Adds the nodes a and b, each with 4 cores and a zone of its name. Every kind that is there counts as listed.
Snapshot storageCluster(Documents documents) {
  documents.push_back(node("a", {"topology.kubernetes.io/zone: a"}));
  documents.push_back(node("b", {"topology.kubernetes.io/zone: b"}));
  Snapshot snapshot = snapshotOf(documents);
  auto kinds = std::make_shared<ByName<KindSnapshotPtr>>();
  for (const auto& [name, kind] : *snapshot.kinds) {
    auto listed = std::make_shared<KindSnapshot>(*kind);
    listed->health = {Health::State::Listed};
    (*kinds)[name] = listed;
  }
  snapshot.kinds = kinds;
  return snapshot;
}

struct VolumeCase {
  std::string name;
  Documents cluster;
  /// For each replica, its feasible nodes or the codes of its reasons. Then the verdict.
  std::string expected;
  PodFields pod = {.spec = kUsesData};
  int replicas = 1;
  bool hasClaimTemplate = false;  ///< The template "data", of the class "fast".
};

std::deque<Pod> replicasOf(const VolumeCase& row) {
  std::string manifest = workload("StatefulSet", "db", row.replicas, row.pod);
  if (row.hasClaimTemplate) {
    manifest.insert(manifest.find("replicas:"),
                    "volumeClaimTemplates: [{metadata: {name: data}, " + claimSpec() + "}], ");
  }
  const UnadmittedPod podTemplate = workloadsOf({manifest}).at(0).tasks.at(0).podTemplate;
  std::deque<Pod> pods;
  for (int i = 0; i < row.replicas; ++i) {
    Pod& replica = pods.emplace_back(podTemplate.pod);
    replica.name = fmt::format("db-{}", i);
    replica.effective = std::make_shared<EffectiveRequests>(effectiveRequestsOf(podTemplate.resources));
  }
  return pods;
}

/// Binds each pod to the first node that it fits.
std::string placeEach(Simulation& simulation, const std::deque<Pod>& pods, const Gaps& gaps) {
  std::string outcome;
  bool fits = true;
  for (const Pod& replica : pods) {
    const NodeSet feasible = simulation.feasibleNodes(replica);
    std::vector<std::string> words;
    for (const NodeId id : feasible) words.push_back(simulation.cluster().node(id).name);
    if (feasible.empty()) {
      fits = false;
      const Diagnosis diagnosis = simulation.diagnose(replica);
      for (const auto& [reason, nodes] : diagnosis.summary()) words.push_back(reason.code);
      const std::vector<std::vector<Obstacle>> obstacles = diagnosis.obstacles();
      for (const Obstacle& obstacle : obstacles.at(0)) {
        if (!contains(obstacle.plugin.name, "Volume")) continue;
        EXPECT_NE(simulation.remedy(replica, 0, obstacle), "");
      }
    } else {
      simulation.bind(replica, feasible.front());
    }
    outcome += join(words, ",") + " ";
  }
  return outcome + std::string(nameOf(gaps.verdict(fits)));
}

void checkVolumes(const std::vector<VolumeCase>& cases) {
  for (const VolumeCase& row : cases) {
    SCOPED_TRACE(row.name);
    const Snapshot snapshot = storageCluster(row.cluster);
    const std::deque<Pod> pods = replicasOf(row);
    Gaps gaps;
    Simulation simulation(snapshot, gaps);
    Simulation::Checkpoint start(simulation);
    EXPECT_EQ(placeEach(simulation, pods, gaps), row.expected);
    start.rollback();
    EXPECT_EQ(placeEach(simulation, pods, gaps), row.expected) << "after a rollback";
  }
}

}  // namespace

TEST(Volumes, ClaimsThatExist) {
  const std::string pending = claimWith(claimSpec() + ", status: {phase: Pending}");
  const std::string other = object("v1", "PersistentVolumeClaim", "other", claimSpec());
  const std::string ebs = "awsElasticBlockStore: {volumeID: v}";
  const std::string migrated =
      "{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: a, annotations: "
      "{storage.alpha.kubernetes.io/migrated-plugins: kubernetes.io/aws-ebs}}}";
  checkVolumes({
      {"no claims in the files", {}, "a,b yes"},
      {"missing", {other}, "claim-missing no"},
      {"being deleted", {boundClaim("ReadWriteOnce", "deletionTimestamp: '2026-01-01T00:00:00Z'")}, "claim-missing no"},
      {"lost", {claimWith(claimSpec("volumeName: pv") + ", status: {phase: Lost}")}, "volume-missing no"},
      {"still unbound", {pending, storageClass("fast")}, "claim-unbound no"},
      {"no volumes in the files", {boundClaim()}, "a,b yes"},
      {"its volume is missing", {boundClaim(), persistentVolume("another")}, "volume-missing no"},
      {"node affinity", {boundClaim(), persistentVolume("pv", {"b"})}, "b yes"},
      {"a zone without nodes", {boundClaim(), persistentVolume("pv", {"c"})}, "volume-node-affinity no"},
      {"written by hand", {claimWith(claimSpec("volumeName: pv")), persistentVolume("pv", {"b"})}, "b yes"},
      {"its volume is another claim's",
       {claimWith(claimSpec("volumeName: pv")), persistentVolume("pv", {.spec = "claimRef: {namespace: x, name: y}"})},
       "claim-unbound no"},
      {"zone label",
       {boundClaim(), persistentVolume("pv", {.labels = "topology.kubernetes.io/zone: c"})},
       "volume-zone no"},
      {"old label with two zones",
       {boundClaim(), persistentVolume("pv", {.labels = "failure-domain.beta.kubernetes.io/zone: c__b"})},
       "b yes"},
      {"in-tree", {boundClaim(), persistentVolume("pv", {.zone = "a", .spec = ebs})}, "a yes"},
      {"migrated, and the node lacks the driver's label",
       {boundClaim(), persistentVolume("pv", {.zone = "a", .spec = ebs}), migrated},
       "volume-node-affinity no"},
  });
}

TEST(Volumes, WaitForFirstConsumer) {
  const std::string claim = claimWith(claimSpec());
  const std::string local = delayedClass(kNoProvisioner);
  checkVolumes({
      {"provisioned", {claim, delayedClass()}, "a,b yes"},
      {"allowed topologies", {claim, delayedClass(kOnlyZoneB)}, "b yes"},
      {"selected node",
       {claimWith(claimSpec(), "annotations: {volume.kubernetes.io/selected-node: b}"), delayedClass()},
       "b yes"},
      {"too small", {claim, local, persistentVolume("pv", {"a", "1Gi"})}, "no-volume-to-bind no"},
      {"a volume is kept for it",
       {claim, local, persistentVolume("free", {"a"}),
        persistentVolume("kept", {.zone = "b", .spec = "claimRef: {namespace: default, name: data}"})},
       "b yes"},
      {"each replica takes a volume",
       {local, persistentVolume("one", {"a"}), persistentVolume("two", {"b"})},
       "a,b b no-volume-to-bind no",
       {},
       3,
       true},
      {"so does each ephemeral volume",
       {local, persistentVolume("one", {"b"})},
       "b no-volume-to-bind no",
       {.spec = ephemeralVolume()},
       2},
      {"a template's claim exists",
       {delayedClass(), object("v1", "PersistentVolumeClaim", "data-db-1", claimSpec("volumeName: pv")),
        persistentVolume("pv", {"b"})},
       "a,b b yes",
       {},
       2,
       true},
      {"the first pod settles the zone",
       {claim, delayedClass(), csiNode("a"), csiNode("b")},
       "a,b a yes",
       {.spec = kUsesData},
       2},
      {"capacity", {claim, delayedClass(), reportingDriver(), capacityIn("a", "1Gi"), capacityIn("b", "2Gi")}, "b yes"},
      {"no capacity", {claim, delayedClass(), reportingDriver(), capacityIn("a", "1Gi")}, "storage-capacity no"},
      {"capacity for only one",
       {delayedClass(), reportingDriver(), capacityIn("a", "3Gi")},
       "a a unknown",
       {},
       2,
       true},
      {"a selector",
       {claimWith(claimSpec("storageClassName: fast, selector: {matchLabels: {a: b}}")), delayedClass()},
       "a,b unknown"},
      {"from a snapshot",
       {claimWith(claimSpec("storageClassName: fast, dataSource: {kind: VolumeSnapshot, name: s}")), delayedClass()},
       "a,b unknown"},
      {"from a populator",
       {claimWith(claimSpec("storageClassName: fast, dataSourceRef: {kind: Image, name: s}")), delayedClass()},
       "a,b unknown"},
  });
}

TEST(Volumes, ZoneInParameters) {
  const std::string claim = claimWith(claimSpec());
  const auto classWith = [](const std::string& parameters) {
    return "provisioner: disk, parameters: {" + parameters + "}";
  };
  const PodFields inZoneA{.spec = std::string(kUsesData) + ", nodeSelector: {topology.kubernetes.io/zone: a}"};
  checkVolumes({
      {"no zone", {claim, delayedClass(classWith("type: ssd"))}, "a,b yes"},
      {"the pod may go elsewhere", {claim, delayedClass(classWith("zone: a"))}, "a,b unknown"},
      {"the pod can only go there", {claim, delayedClass(classWith("availability: a"))}, "a yes", inZoneA},
      {"the pod can't go there", {claim, delayedClass(classWith("zoneId: b"))}, "a unknown", inZoneA},
      {"several zones, made at once", {claim, storageClass("fast", classWith("zones: 'a,b'"))}, "a unknown", inZoneA},
      {"a volume is there already", {claim, delayedClass(classWith("zone: a")), persistentVolume("pv")}, "a,b yes"},
  });
}

TEST(Volumes, NewImmediateClaims) {
  const std::string claim = claimWith(claimSpec());
  const std::string classless = claimWith(claimSpec(""));
  const std::string manual = storageClass("fast", kNoProvisioner);
  const Documents zonal{storageClass("fast"), csiNode("a"), csiNode("b")};
  const std::string inZoneA = "nodeSelector: {topology.kubernetes.io/zone: a}";
  checkVolumes({
      {"no topology", {claim, storageClass("fast")}, "a,b yes"},
      {"a clone",
       {claimWith(claimSpec("storageClassName: fast, dataSource: {kind: PersistentVolumeClaim, name: old}")),
        storageClass("fast")},
       "a,b unknown"},
      {"one zone", {claim, storageClass("fast", kOnlyZoneB)}, "b yes"},
      {"missing class", {claim, storageClass("slow")}, "claim-unbound no"},
      {"no default", {classless, storageClass("slow")}, "claim-unbound no"},
      {"the newest default counts",
       {classless, defaultClass("old", 2020, "kubernetes.io/no-provisioner"), defaultClass("recent", 2025, "disk"),
        persistentVolume("pv")},
       "a,b yes"},
      {"no provisioner", {claim, manual, persistentVolume("pv", {.size = "1Gi"})}, "claim-unbound no"},
      {"the smallest volume",
       {claim, manual, persistentVolume("big", {"a", "9Gi"}), persistentVolume("pv", {"b"})},
       "b yes"},
      {"a claim that no pod uses may take the volume",
       {claim, object("v1", "PersistentVolumeClaim", "other", claimSpec()), manual, persistentVolume("pv")},
       "a,b unknown"},
      {"volumes run out", {manual, persistentVolume("pv", {"b"})}, "b claim-unbound no", {}, 2, true},
      {"equal volumes",
       {manual, persistentVolume("one", {"a"}), persistentVolume("two", {"b"})},
       "a,b b yes",
       {.requests = "cpu: 3"},
       2,
       true},
      {"equal volumes, and one won't do",
       {manual, persistentVolume("one", {"a"}), persistentVolume("two", {"b"})},
       "a unknown",
       {.spec = inZoneA},
       1,
       true},
      {"all fit in any zone", zonal, "a,b a,b a,b yes", {.requests = "cpu: 1"}, 3, true},
      {"they fit only in different zones", zonal, "a,b b unknown", {.requests = "cpu: 3"}, 2, true},
      {"it fits in one zone", zonal, "a unknown", {.spec = inZoneA}, 1, true},
      {"it fits in none", zonal, "insufficient-resource no", {.requests = "cpu: 5"}, 1, true},
  });
}

TEST(Volumes, Sharing) {
  const std::string user = pod("user", {.node = "a", .spec = kUsesData});
  const auto disk = [](const std::string& readOnly) {
    return "volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: " + readOnly + "}}]";
  };
  checkVolumes({
      {"a disk", {}, "a,b b disk-conflict no", {.spec = disk("false")}, 3},
      {"a read-only disk", {}, "a,b a,b yes", {.spec = disk("true")}, 2},
      {"ReadWriteOncePod", {boundClaim("ReadWriteOncePod")}, "a,b claim-in-use no", {.spec = kUsesData}, 2},
      {"Multi-Attach", {boundClaim(), persistentVolume("pv"), user}, "a,b unknown"},
      {"on the same node", {boundClaim(), persistentVolume("pv", {"a"}), user}, "a yes"},
      {"ReadWriteMany", {boundClaim(), persistentVolume("pv", {.mode = "ReadWriteMany"}), user}, "a,b yes"},
      {"nothing to attach",
       {boundClaim(), persistentVolume("pv"), user,
        storageObject("CSIDriver", "disk", "spec: {attachRequired: false}")},
       "a,b yes"},
      {"nodeName, and the volume is elsewhere",
       {boundClaim(), persistentVolume("pv", {"b"})},
       "a unknown",
       {.node = "a", .spec = kUsesData}},
  });
}

TEST(Volumes, Limits) {
  const std::string attachment =
      storageObject("VolumeAttachment", "x", "spec: {attacher: disk, nodeName: a, source: {persistentVolumeName: pv}}");
  checkVolumes({
      {"used up", {delayedClass(), csiNode("a", 1), csiNode("b", 2)}, "a,b b b volume-limit no", {}, 4, true},
      {"a shared volume counts once",
       {boundClaim(), persistentVolume("pv", {"a"}), csiNode("a", 1)},
       "a a yes",
       {.spec = kUsesData},
       2},
      {"a volume that is still attached",
       {delayedClass(), persistentVolume("pv", {.size = "1Gi"}), attachment, csiNode("a", 1)},
       "b yes",
       {},
       1,
       true},
      {"in-tree",
       {delayedClass("provisioner: kubernetes.io/aws-ebs"), csiNode("a", 1, "ebs.csi.aws.com"),
        pod("user", {.node = "a", .spec = "volumes: [{name: v, awsElasticBlockStore: {volumeID: v}}]"})},
       "b yes",
       {},
       1,
       true},
  });
}

TEST(Volumes, AnAddedNodeHasTheLimitOfItsOriginal) {
  const Snapshot snapshot = storageCluster({delayedClass(), csiNode("a", 1), csiNode("b", 0)});
  const std::deque<Pod> pods = replicasOf({.pod = {}, .replicas = 3, .hasClaimTemplate = true});
  Gaps gaps;
  Simulation simulation(snapshot, gaps);
  auto copy = std::make_shared<Node>(*snapshot.node("a"));
  copy->name = "a-new-1";
  simulation.addNode(copy);
  EXPECT_EQ(placeEach(simulation, pods, gaps), "a,a-new-1 a-new-1 volume-limit no");
}

TEST(Volumes, AReplacementGetsNewEphemeralVolumes) {
  const std::string old =
      "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: db-0-v, ownerReferences: [{kind: Pod, name: "
      "OWNER, controller: true}]}, spec: {volumeName: pv}, status: {phase: Bound}}";
  const auto ownedBy = [&](const std::string& owner) { return std::string(old).replace(old.find("OWNER"), 5, owner); };
  const std::string volume = persistentVolume("pv", {.zone = "b", .spec = "claimRef: {name: db-0-v}"});
  checkVolumes({
      {"its predecessor's", {ownedBy("db-0"), volume, delayedClass()}, "a,b yes", {.spec = ephemeralVolume()}},
      {"another pod's", {ownedBy("db"), volume, delayedClass()}, "claim-in-use no", {.spec = ephemeralVolume()}},
  });
}

TEST(Volumes, ADumpWithoutClaimsIsNoConstraintButGetsAWarning) {
  const Snapshot snapshot = storageCluster({delayedClass(kOnlyZoneB), pod("db-0", {.node = "a"})});
  const std::deque<Pod> pods = replicasOf({.pod = {}, .hasClaimTemplate = true});
  Gaps gaps;
  Simulation simulation(snapshot, gaps);
  EXPECT_EQ(placeEach(simulation, pods, gaps), "a,b yes");
  Notices notices;
  gaps.addTo(notices);
  EXPECT_EQ(codesOf(notices), "kind-not-given");
}

TEST(Volumes, AFailingListTouchesOnlyThePodsThatDependOnIt) {
  const Documents cluster{claimWith(claimSpec()), delayedClass(),
                          csiNode("a"),           reportingDriver(),
                          capacityIn("a", "9Gi"), pod("resident", {.node = "a", .spec = ephemeralVolume()})};
  for (const std::string_view kind :
       {PersistentVolumeClaim::kKind, PersistentVolume::kKind, StorageClass::kKind, CsiNode::kKind, CsiDriver::kKind,
        CsiStorageCapacity::kKind, VolumeAttachment::kKind}) {
    SCOPED_TRACE(kind);
    Snapshot snapshot = storageCluster(cluster);
    failKind(snapshot, kind);
    const std::deque<Pod> without = replicasOf({.pod = {}});
    const std::deque<Pod> with = replicasOf({});
    Gaps gaps;
    Simulation simulation(snapshot, gaps);
    EXPECT_EQ(placeEach(simulation, without, gaps), "a,b yes");
    EXPECT_TRUE(placeEach(simulation, with, gaps).ends_with(" unknown"));
    EXPECT_TRUE(gaps.lacks(kind));
  }
}

TEST(Claims, AManifestKeepsTheLiveBinding) {
  const Snapshot live = storageCluster({boundClaim()});
  PersistentVolumeClaim applied =
      *snapshotOf({claimWith(claimSpec(""))}).all<PersistentVolumeClaim>().seenSoFar().begin();
  keepBinding(applied, *live.all<PersistentVolumeClaim>().seenSoFar().begin());
  EXPECT_EQ(applied.spec.volumeName, "pv");
  EXPECT_TRUE(applied.state.bound);
}

TEST(Claims, OnlyThoseThatDontExistAreCreated) {
  const Snapshot snapshot = storageCluster(
      {defaultClass("usual", 2025, "disk"), object("v1", "PersistentVolumeClaim", "data-db-0", claimSpec(""))});
  const std::deque<Pod> pods =
      replicasOf({.pod = {.spec = ephemeralVolume()}, .replicas = 2, .hasClaimTemplate = true});
  const auto describe = [](const std::vector<StorageRequest>& requests) {
    std::string text;
    for (const StorageRequest& it : requests)
      text += fmt::format("{} {} {};", it.claim, it.storageClass, it.storage.value);
    return text;
  };
  Gaps gaps;
  EXPECT_EQ(describe(storageRequestsIn(snapshot, "default", gaps)), "data-db-0 usual 2147483648;");
  EXPECT_EQ(describe(claimsToCreate(snapshot, pods[0], gaps)), "db-0-v fast 2147483648;");
  EXPECT_EQ(describe(claimsToCreate(snapshot, pods[1], gaps)), "data-db-1 fast 2147483648;db-1-v fast 2147483648;");
}

}  // namespace allot::test::manifest
