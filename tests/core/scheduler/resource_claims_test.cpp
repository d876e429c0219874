#include <fmt/core.h>
#include <gtest/gtest.h>

#include <deque>

#include "core/scheduler/devices/device_selector.h"
#include "core/scheduler/preemption.h"
#include "tests/core/manifests.h"

namespace allot::test::manifest {
namespace {

TEST(DeviceSelector, EvaluatesAsCelDoes) {
  const Device device{.attributes = {{"d/model", std::string("a100")},
                                     {"d/cores", int64_t{8}},
                                     {"d/fast", true},
                                     {"d/version", std::monostate()}},
                      .capacity = {{"d/memory", Quantity::parse("2Gi")}}};
  const std::pair<std::string, std::string> cases[] = {
      {R"(device.driver == "d")", "match"},
      {"device.driver != 'd'", "no"},
      {"device.attributes['d'].model == 'a100' &&\n device.attributes['d']['cores'] >= 8", "match"},
      {"device.attributes['d'].cores > 8 || device.attributes['d'].cores < -1", "no"},
      {"device.attributes['d'].model < 'b'", "match"},
      {"!device.attributes['d'].fast", "no"},
      {"true || false && false", "match"},
      {"!((true || false) && false)", "match"},
      {"device.capacity['d'].memory.compareTo(quantity('2048Mi')) >= 0", "match"},
      {"device.capacity['d'].memory.isGreaterThan(quantity('2Gi'))", "no"},
      {"device.capacity['d'].memory.isLessThan(quantity('3G'))", "match"},
      {"device.attributes['d'].cores == '8'", "no"},
      {"device.attributes['d'].cores < '8'", "error"},
      {"device.attributes['d'].cores", "error"},
      {"device.attributes['other'].model == 'a100'", "error"},
      {"device.attributes['d'].absent && false", "no"},
      {"device.attributes['d'].absent || true", "match"},
      {"device.attributes['d'].absent || false", "error"},
      {"device.attributes['d'].version == device.attributes['d'].version", "unknown"},
      {"device.driver.startsWith('d')", "unsupported"},
      {"has(device.attributes['d'].model)", "unsupported"},
      {"device.driver in ['d']", "unsupported"},
      {"device.attributes['d'].cores > 1.5", "unsupported"},
      {"device.attributes['d'].cores + 1 == 9", "unsupported"},
      {"device.driver == 'd", "unsupported"},
      {R"(device.driver == "\x64")", "unsupported"},
      {std::string(100000, '('), "unsupported"},
      {"", "unsupported"},
  };
  constexpr std::array kResults{"match", "no", "error", "unknown"};
  for (const auto& [expression, expected] : cases) {
    const std::optional<DeviceSelector> selector = DeviceSelector::parse(expression);
    EXPECT_EQ(selector ? kResults.at(static_cast<size_t>(selector->evaluate("d", device))) : "unsupported", expected)
        << expression.substr(0, 100);
  }
}

std::string resourceObject(const std::string& kind, const std::string& name, const std::string& members) {
  return object("resource.k8s.io/v1", kind, name, members);
}

/// Each letter of `models` is a device with that model. They are named d0, d1 and so on.
std::string sliceOf(const std::string& name, const std::string& where, const std::string& models,
                    const std::string& pool = "", const std::string& moreOfDevice = "") {
  std::vector<std::string> devices;
  for (const char model : models) {
    devices.push_back(
        fmt::format("{{name: d{}, attributes: {{model: {{string: {}}}}}, {}}}", devices.size(), model, moreOfDevice));
  }
  return resourceObject("ResourceSlice", name,
                        fmt::format("spec: {{driver: d, pool: {{{}}}, {}, devices: [{}]}}",
                                    pool.empty() ? "name: " + name : pool, where, join(devices, ", ")));
}

std::string selecting(const std::string& expression) {
  return "selectors: [{cel: {expression: \"" + expression + "\"}}]";
}
std::string ofModel(const std::string& model) { return selecting("device.attributes['d'].model == '" + model + "'"); }

std::string claimSpecOf(const std::vector<std::string>& requests, const std::string& more = "") {
  std::vector<std::string> list;
  list.reserve(requests.size());
  for (const std::string& request : requests) {
    list.push_back(fmt::format("{{name: r{}, exactly: {{deviceClassName: gpu, {}}}}}", list.size(), request));
  }
  return "spec: {devices: {requests: [" + join(list, ", ") + "], " + more + "}}";
}

std::string templateOf(const std::vector<std::string>& requests, const std::string& more = "") {
  return resourceObject("ResourceClaimTemplate", "t", "spec: {" + claimSpecOf(requests, more) + "}");
}

/// A claim that holds one device of the pool n1, for the pod "old" and for `others` more.
std::string heldClaim(const std::string& name, const std::string& device, int others = 0) {
  std::string consumers = "{name: old}";
  for (int i = 0; i < others; ++i) consumers += fmt::format(", {{name: other-{}}}", i);
  return resourceObject("ResourceClaim", name,
                        claimSpecOf({""}) + ", status: {reservedFor: [" + consumers +
                            "], allocation: {devices: {results: [{driver: d, pool: n1, device: " + device +
                            "}]}, nodeSelector: {nodeSelectorTerms: [{matchFields: "
                            "[{key: metadata.name, operator: In, values: [n1]}]}]}}}");
}

const std::string kFromTemplate = "resourceClaims: [{name: gpu, resourceClaimTemplateName: t}]";
const std::string kFromClaim = "resourceClaims: [{name: gpu, resourceClaimName: c}]";
const std::string kOldPod = pod("old", {.node = "n1",
                                        .requests = "cpu: 4",
                                        .spec = kFromTemplate,
                                        .status = "resourceClaimStatuses: [{name: gpu, resourceClaimName: old-gpu}]"});

Snapshot withGpuClass(Documents documents, const std::string& podSpec = kFromTemplate) {
  documents.insert(documents.end(),
                   {node("n1", {.labels = "rack: r1"}), node("n2"), pod("new", {.spec = podSpec}),
                    resourceObject("DeviceClass", "gpu", "spec: {" + selecting("device.driver == 'd'") + "}")});
  Snapshot snapshot = snapshotOf(documents);
  auto kinds = std::make_shared<ByName<KindSnapshotPtr>>(*snapshot.kinds);
  for (auto& entry : *kinds) {
    auto listed = std::make_shared<KindSnapshot>(*entry.second);
    listed->health.state = Health::State::Listed;
    entry.second = listed;
  }
  snapshot.kinds = kinds;
  return snapshot;
}

/// Plans copies of a pod, each on the first node that fits.
struct Replicas {
  const Snapshot& snapshot;
  Gaps gaps{};
  Simulation simulation{snapshot, gaps};
  std::deque<Pod> pods{};

  /// The nodes of up to four copies, and then the codes of what stops the next.
  std::string place(const std::string& name = "new") {
    std::vector<std::string> words;
    while (words.size() < 4) {
      Pod& pod = pods.emplace_back(*snapshot.pod("default", name));
      pod.node.clear();
      pod.planned = true;
      const NodeSet nodes = simulation.feasibleNodes(pod);
      if (nodes.empty()) {
        for (const auto& entry : simulation.diagnose(pod).summary()) words.push_back(entry.first.code);
        break;
      }
      simulation.bind(pod, nodes.front());
      words.push_back(simulation.cluster().node(nodes.front()).name);
    }
    return join(words, " ");
  }
};

TEST(DynamicResources, PlacesAsManyPodsAsThereAreDevicesFor) {
  const std::string one = templateOf({""});
  const std::string onN1 = sliceOf("n1", "nodeName: n1", "ab");
  const std::string onN2 = sliceOf("n2", "nodeName: n2", "b");
  const std::string unallocated = resourceObject("ResourceClaim", "c", claimSpecOf({""}));
  const std::string inRack =
      "nodeSelector: {nodeSelectorTerms: [{matchExpressions: [{key: rack, operator: DoesNotExist}]}]}";
  const struct {
    std::string name;
    Documents documents;
    std::string expected;
    std::string podSpec = kFromTemplate;
  } cases[] = {
      {"one each", {one, onN1, onN2}, "n1 n1 n2 no-devices"},
      {"a count", {templateOf({"count: 2"}), onN1, onN2}, "n1 no-devices"},
      {"a selector", {templateOf({ofModel("b")}), onN1, onN2}, "n1 n2 no-devices"},
      {"all", {templateOf({"allocationMode: All"}), onN1, onN2}, "n1 n2 no-devices"},
      {"all of none", {templateOf({"allocationMode: All, " + ofModel("x")}), onN1}, "no-devices"},
      {"all, with one taken", {templateOf({"allocationMode: All"}), onN1, heldClaim("c", "d0")}, "no-devices"},
      {"the first request leaves a device to the second", {templateOf({"", ofModel("a")}), onN1}, "n1 no-devices"},
      {"two requests for one device", {templateOf({ofModel("a"), ofModel("a")}), onN1}, "no-devices"},
      {"more than a claim holds",
       {templateOf({"count: 33"}), sliceOf("n1", "nodeName: n1", std::string(40, 'a'))},
       "no-devices"},
      {"all nodes", {one, sliceOf("net", "allNodes: true", "a")}, "n1 no-devices"},
      {"a node selector", {one, sliceOf("net", inRack, "a")}, "n2 no-devices"},
      {"an old generation",
       {one, sliceOf("a", "nodeName: n1", "aaa", "name: p, generation: 1"),
        sliceOf("b", "nodeName: n1", "a", "name: p, generation: 2")},
       "n1 no-devices"},
      {"a device is taken", {one, onN1, heldClaim("old-gpu", "d0"), kOldPod}, "n1 no-devices"},
      {"a running pod without status", {one, onN1, pod("old", {.node = "n1", .spec = kFromTemplate})}, "n1 no-devices"},
      {"a shared claim is allocated once", {unallocated, onN2}, "n2 n2 n2 n2", kFromClaim},
      {"allocated elsewhere",
       {heldClaim("c", "d0"), onN1},
       "node-affinity resource-claim-unavailable",
       kFromClaim + ", nodeSelector: {kubernetes.io/hostname: n2}"},
      {"256 consumers", {heldClaim("c", "d0", 253), onN1}, "n1 n1 resource-claim-unavailable", kFromClaim},
      {"a missing claim", {heldClaim("other", "d0"), onN1}, "resource-claim-missing", kFromClaim},
      {"a missing template",
       {one, onN1},
       "resource-claim-missing",
       "resourceClaims: [{name: gpu, resourceClaimTemplateName: other}]"},
      {"a claim is being deleted",
       {"{apiVersion: resource.k8s.io/v1, kind: ResourceClaim, "
        "metadata: {name: c, deletionTimestamp: '2027-01-01T00:00:00Z'}}"},
       "resource-claim-missing",
       kFromClaim},
      {"a missing class", {templateOf({"deviceClassName: other"}), onN1}, "device-class-missing"},
      {"the files hold no slices", {one}, "n1 n1 n1 n1"},
      {"the files hold no claims", {onN2}, "n1 n1 n1 n1", kFromClaim},
  };
  for (const auto& each : cases) {
    const Snapshot snapshot = withGpuClass(each.documents, each.podSpec);
    Replicas replicas{snapshot};
    EXPECT_EQ(replicas.place(), each.expected) << each.name;
    EXPECT_EQ(codesOf(replicas.gaps.unknowns()), "") << each.name;
  }
}

TEST(DynamicResources, NamesTheClaimThatItCannotModel) {
  const std::string onN1 = sliceOf("n1", "nodeName: n1", "a");
  const auto withDevice = [](const std::string& more) { return sliceOf("n1", "nodeName: n1", "a", "", more); };
  const std::string all = "n1 n1 n1 n1";
  const struct {
    std::string name;
    Documents documents;
    std::string expected;
  } cases[] = {
      {"other CEL", {templateOf({selecting("device.driver.startsWith('x')")}), onN1}, all},
      {"other CEL, and too few devices", {templateOf({"count: 2, " + selecting("1 + 1 == 2")}), onN1}, "no-devices"},
      {"a failing selector", {templateOf({selecting("device.attributes['d'].x == 1")}), onN1}, "no-devices"},
      {"constraints", {templateOf({""}, "constraints: [{matchAttribute: d/model}]"), onN1}, all},
      {"admin access", {templateOf({"adminAccess: true"}), onN1, heldClaim("c", "d0")}, all},
      {"firstAvailable",
       {resourceObject("ResourceClaimTemplate", "t",
                       "spec: {spec: {devices: {requests: [{name: r, firstAvailable: [{name: a}]}]}}}")},
       all},
      {"an older template", {object("resource.k8s.io/v1beta1", "ResourceClaimTemplate", "t", "spec: {}")}, all},
      {"an older slice",
       {templateOf({""}), object("resource.k8s.io/v1beta1", "ResourceSlice", "s", "spec: {nodeName: n1}")},
       all},
      {"taints", {templateOf({""}), withDevice("taints: [{key: k, effect: NoSchedule}]")}, all},
      {"counters", {templateOf({""}), withDevice("consumesCounters: [{counterSet: s}]")}, all},
      {"a shareable device", {templateOf({"count: 2"}), withDevice("allowMultipleAllocations: true")}, all},
  };
  for (const auto& each : cases) {
    const Snapshot snapshot = withGpuClass(each.documents);
    Replicas replicas{snapshot};
    EXPECT_EQ(replicas.place(), each.expected) << each.name;
    const Notices unknowns = replicas.gaps.unknowns();
    ASSERT_EQ(codesOf(unknowns), "not-modelled") << each.name;
    EXPECT_EQ(unknowns.front().about.value_or(ObjectRef()).key(), "ResourceClaimTemplate/default/t") << each.name;
  }
}

TEST(DynamicResources, AFailingListIsAGapOnlyForAPodWithClaims) {
  for (const std::string kind : {"ResourceClaim", "ResourceClaimTemplate", "DeviceClass", "ResourceSlice"}) {
    for (const std::string& podSpec : {kFromTemplate, std::string()}) {
      Snapshot snapshot = withGpuClass(
          {templateOf({""}), sliceOf("n1", "nodeName: n1", "ab"), heldClaim("old-gpu", "d0"), kOldPod}, podSpec);
      failKind(snapshot, kind);
      Replicas replicas{snapshot};
      EXPECT_TRUE(replicas.place().starts_with("n1")) << kind;
      EXPECT_EQ(replicas.gaps.lacks(kind), !podSpec.empty()) << kind;
    }
  }
}

TEST(DynamicResources, AnEvictionFreesDevicesAndARollbackRestoresTheSameOnes) {
  // The old pod's claim would take d0 if it were allocated afresh.
  const Snapshot snapshot = withGpuClass(
      {templateOf({ofModel("a")}), sliceOf("n1", "nodeName: n1", "ab"), heldClaim("old-gpu", "d1"), kOldPod});
  Replicas replicas{snapshot};
  Simulation::Checkpoint checkpoint(replicas.simulation);
  replicas.simulation.evict(*snapshot.pod("default", "old"), 0);
  EXPECT_EQ(replicas.place("old"), "n1 insufficient-resource no-devices");
  checkpoint.rollback();
  EXPECT_EQ(replicas.place(), "n1 no-devices");
}

TEST(DynamicResources, ASharedClaimIsFreedWithItsLastPod) {
  const Snapshot snapshot =
      withGpuClass({templateOf({""}), sliceOf("n1", "nodeName: n1", "a"), heldClaim("c", "d0"),
                    pod("old", {.node = "n1", .spec = kFromClaim}), pod("other", {.node = "n1", .spec = kFromClaim})});
  Replicas replicas{snapshot};
  replicas.simulation.evict(*snapshot.pod("default", "old"), 0);
  EXPECT_EQ(replicas.place(), "no-devices");
  replicas.simulation.evict(*snapshot.pod("default", "other"), 0);
  EXPECT_EQ(replicas.place(), "n1 no-devices");
}

TEST(DynamicResources, NoPodIsPreemptedForItsDevices) {
  const Snapshot snapshot =
      withGpuClass({templateOf({""}), sliceOf("n1", "nodeName: n1", "a"), heldClaim("old-gpu", "d0"), kOldPod},
                   kFromTemplate + ", priority: 100");
  Replicas replicas{snapshot};
  EXPECT_FALSE(findPreemption(snapshot, replicas.simulation, *snapshot.pod("default", "new"), replicas.gaps));
}

TEST(DynamicResources, ANewNodeHasTheDevicesOfItsOriginal) {
  const Snapshot snapshot = withGpuClass({templateOf({""}), sliceOf("n1", "nodeName: n1", "a")});
  Replicas replicas{snapshot};
  const auto addNode = [&](const std::string& name) {
    auto copy = std::make_shared<Node>(*snapshot.node("n1"));
    copy->name = name;
    replicas.simulation.addNode(copy);
  };
  addNode("n1-new-1");
  addNode("n1-new-2");
  EXPECT_EQ(replicas.place(), "n1 n1-new-1 n1-new-2 no-devices");
  EXPECT_EQ(replicas.gaps.verdict(false), Verdict::No);
  addNode("stranger-new-1");
  EXPECT_EQ(replicas.place(), "no-devices");
  EXPECT_EQ(replicas.gaps.verdict(false), Verdict::Unknown);
}

}  // namespace
}  // namespace allot::test::manifest
