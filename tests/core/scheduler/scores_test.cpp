#include <fmt/core.h>
#include <gtest/gtest.h>

#include "core/scheduler/simulation.h"
#include "tests/core/manifests.h"

namespace allot::test::manifest {
namespace {

struct ScoredCase {
  std::string name;
  Documents cluster;
  PodFields pod;
  std::string expected;  ///< The weighted score of each node in order of name, or "-" where the plugin gives none.
};

std::string scoresBy(std::string_view plugin, Simulation& simulation, const Pod& pod) {
  std::vector<std::string> found;
  for (const auto& [node, scores] : simulation.scoresOf(pod)) {
    const int64_t* score = lookup(scores, plugin);
    found.push_back(score == nullptr ? "-" : std::to_string(*score));
  }
  return join(found, " ");
}

void checkScores(std::string_view plugin, const std::vector<ScoredCase>& cases) {
  for (const ScoredCase& row : cases) {
    const Snapshot snapshot = snapshotOf(row.cluster);
    const PodPtr subject = snapshotOf({pod("subject", row.pod)}).pods().at(0);
    Gaps gaps;
    Simulation simulation(snapshot, gaps);
    EXPECT_EQ(scoresBy(plugin, simulation, *subject), row.expected) << row.name;
  }
}

std::string withArguments(const std::string& plugin, const std::string& args) {
  return fmt::format(
      "{{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, "
      "profiles: [{{pluginConfig: [{{name: {}, args: {{{}}}}}]}}]}}",
      plugin, args);
}

/// The nodes a1 and a2 in one zone, b1 in another, and `more`.
Documents threeNodesAnd(Documents more) {
  const std::string zone = "topology.kubernetes.io/zone: ";
  more.insert(more.end(), {node("a1", {zone + "a"}), node("a2", {zone + "a"}), node("b1", {zone + "b"})});
  return more;
}

std::string preferredPods(const std::string& side, int weight, const std::string& topologyKey) {
  return fmt::format(
      "affinity: {{{}: {{preferredDuringSchedulingIgnoredDuringExecution: [{{weight: {}, podAffinityTerm: "
      "{{topologyKey: {}, labelSelector: {{matchLabels: {{app: web}}}}}}}}]}}}}",
      side, weight, topologyKey);
}

std::string nodeWithImage(const std::string& name, const std::string& image, int64_t mebibytes) {
  return fmt::format(
      "{{apiVersion: v1, kind: Node, metadata: {{name: {}}}, status: {{allocatable: {{cpu: 4}}, "
      "images: [{{names: ['{}'], sizeBytes: {}}}]}}}}",
      name, image, mebibytes << 20);
}

}  // namespace

TEST(Scores, NodeResourcesFit) {
  const PodFields subject{.requests = "cpu: 1, memory: 1Gi"};
  const auto under = [](const std::string& strategy) {
    return Documents{node("a"), node("b"), pod("x", {.node = "b", .requests = "cpu: 2, memory: 1Gi"}),
                     withArguments("NodeResourcesFit", "scoringStrategy: {" + strategy + "}")};
  };
  const std::string rising =
      "requestedToCapacityRatio: {shape: [{utilization: 20, score: 0}, {utilization: 70, score: 10}]}";
  checkScores("NodeResourcesFit",
              {
                  {"what is left", under("type: LeastAllocated"), subject, "81 50"},
                  {"what is taken", under("type: MostAllocated"), subject, "18 50"},
                  {"weights", under("type: MostAllocated, resources: [{name: cpu, weight: 3}, {name: memory}]"),
                   subject, "21 62"},
                  {"a resource that the pod doesn't use",
                   under("type: MostAllocated, resources: [{name: cpu}, {name: acme.dev/gpu}]"), subject, "25 75"},
                  {"a shape", under("type: RequestedToCapacityRatio, " + rising), subject, "10 55"},
              });
}

TEST(Scores, NodeResourcesBalancedAllocation) {
  const Documents cluster{node("a"), node("b"), pod("x", {.node = "b", .requests = "memory: 4Gi"})};
  checkScores("NodeResourcesBalancedAllocation", {
                                                     {"the evener node", cluster, {.requests = "cpu: 2"}, "75 100"},
                                                     {"a pod without requests", cluster, {}, "- -"},
                                                 });
}

TEST(Scores, TaintToleration) {
  const std::string one = "{key: one, effect: PreferNoSchedule}";
  const Documents cluster{node("a"), node("b", {"", "taints: [" + one + "]"}),
                          node("c", {"", "taints: [" + one + ", {key: two, effect: PreferNoSchedule}]"})};
  checkScores("TaintToleration",
              {
                  {"no taints", {node("a"), node("b")}, {}, "300 300"},
                  {"fewer is better", cluster, {}, "300 150 0"},
                  {"one is tolerated", cluster, {.spec = "tolerations: [{key: one, operator: Exists}]"}, "300 300 0"},
                  {"a toleration of another effect",
                   cluster,
                   {.spec = "tolerations: [{operator: Exists, effect: NoSchedule}]"},
                   "300 150 0"},
              });
}

TEST(Scores, NodeAffinity) {
  const auto prefers = [](int weight, const std::string& key) {
    return fmt::format("{{weight: {}, preference: {{matchExpressions: [{{key: {}, operator: Exists}}]}}}}", weight,
                       key);
  };
  const std::string terms =
      "{preferredDuringSchedulingIgnoredDuringExecution: [" + prefers(30, "ssd") + ", " + prefers(10, "new") + "]}";
  const Documents cluster{node("a"), node("b", {"new: a"}), node("c", {"new: a, ssd: a"})};
  Documents configured = cluster;
  configured.push_back(withArguments("NodeAffinity", "addedAffinity: " + terms));
  checkScores("NodeAffinity", {
                                  {"no preference", cluster, {}, "- - -"},
                                  {"its own", cluster, {.spec = "affinity: {nodeAffinity: " + terms + "}"}, "0 50 200"},
                                  {"its profile's", configured, {}, "0 50 200"},
                              });
}

TEST(Scores, PodTopologySpread) {
  const std::string x = pod("x", {.node = "a1", .labels = "app: web, tier: one"});
  const std::string z = pod("z", {.node = "a1", .labels = "app: web, tier: two"});
  const std::string service = object("v1", "Service", "web", "spec: {selector: {app: web}}");
  const PodFields bare{.labels = "app: web, tier: one", .owner = ""};
  const PodFields byZone{.labels = "app: web",
                         .spec =
                             "topologySpreadConstraints: [{topologyKey: topology.kubernetes.io/zone, maxSkew: 1, "
                             "whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: web}}}]"};
  checkScores(
      "PodTopologySpread",
      {
          {"its own constraint", threeNodesAnd({x, z}), byZone, "0 0 200"},
          {"a node without the label", threeNodesAnd({node("c1")}), byZone, "200 200 200 0"},
          {"a bare pod", threeNodesAnd({x, z}), bare, "- - -"},
          {"a Service's pods", threeNodesAnd({x, z, service}), bare, "100 150 200"},
          {"a controller that is not given selects by the pod's labels",
           threeNodesAnd({x, z}),
           {.labels = "app: web, tier: one"},
           "132 176 200"},
          {"a Job", threeNodesAnd({x, z}), {.labels = "app: web", .owner = "Job"}, "- - -"},
          {"no default constraints",
           threeNodesAnd({x, z, service, withArguments("PodTopologySpread", "defaultingType: List")}), bare, "- - -"},
      });
}

TEST(Scores, InterPodAffinity) {
  const std::string zone = "topology.kubernetes.io/zone";
  const std::string web = pod("x", {.node = "a1", .labels = "app: web"});
  const std::string avoids =
      pod("z", {.node = "a2", .spec = preferredPods("podAntiAffinity", 5, "kubernetes.io/hostname")});
  const std::string needs = pod(
      "z", {.node = "b1",
            .spec = "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: " + zone +
                    ", labelSelector: {matchLabels: {app: web}}}]}}"});
  const PodFields plain{.labels = "app: web"};
  const auto with = [](const std::string& args) { return withArguments("InterPodAffinity", args); };
  checkScores(
      "InterPodAffinity",
      {
          {"no terms", threeNodesAnd({web}), plain, "- - -"},
          {"its affinity", threeNodesAnd({web}), {.spec = preferredPods("podAffinity", 5, zone)}, "200 200 0"},
          {"its anti-affinity", threeNodesAnd({web}), {.spec = preferredPods("podAntiAffinity", 5, zone)}, "0 0 200"},
          {"another pod's anti-affinity", threeNodesAnd({avoids}), plain, "200 0 200"},
          {"both directions",
           threeNodesAnd({web, avoids}),
           {.labels = "app: web", .spec = preferredPods("podAffinity", 20, zone)},
           "200 150 0"},
          {"another pod's required affinity", threeNodesAnd({needs}), plain, "0 0 200"},
          {"that has no weight", threeNodesAnd({needs, with("hardPodAffinityWeight: 0")}), plain, "- - -"},
          {"others' terms are ignored", threeNodesAnd({avoids, with("ignorePreferredTermsOfExistingPods: true")}),
           plain, "- - -"},
      });
}

TEST(Scores, ImageLocalityFollowsTheNodes) {
  const Snapshot snapshot = snapshotOf(
      {nodeWithImage("a", "registry:5000/app:latest", 1000), nodeWithImage("b", "registry:5000/app:1", 1000)});
  const PodPtr subject =
      snapshotOf({"{apiVersion: v1, kind: Pod, metadata: {name: p, uid: p}, spec: {containers: [{name: c, "
                  "image: 'registry:5000/app'}]}}"})
          .pods()
          .at(0);
  Gaps gaps;
  Simulation simulation(snapshot, gaps);
  EXPECT_EQ(scoresBy("ImageLocality", simulation, *subject), "48 0");

  Simulation::Checkpoint checkpoint(simulation);
  simulation.removeNode(*simulation.cluster().find("b"));
  EXPECT_EQ(scoresBy("ImageLocality", simulation, *subject), "100");
  simulation.addNode(snapshotOf({nodeWithImage("c", "registry:5000/app:latest", 1000)}).nodes().at("c"));
  EXPECT_EQ(scoresBy("ImageLocality", simulation, *subject), "100 100");
  checkpoint.rollback();
  EXPECT_EQ(scoresBy("ImageLocality", simulation, *subject), "48 0");
}

TEST(Scores, APlannedPodIsSpreadWithinItsRevision) {
  const Snapshot snapshot = snapshotOf(threeNodesAnd(
      {workload("Deployment", "web", 0), pod("old", {.node = "b1", .labels = "app: web, pod-template-hash: old"}),
       pod("new", {.node = "a1", .labels = "app: web, pod-template-hash: new"})}));
  Pod planned = *snapshot.pod("default", "new");
  planned.node.clear();
  planned.scheduling = {};
  planned.owner = {"Deployment", "web"};
  planned.labels.set("unselected", "label");
  Gaps gaps;
  Simulation simulation(snapshot, gaps);
  EXPECT_EQ(scoresBy("PodTopologySpread", simulation, planned), "132 176 200");
}

TEST(Scores, AStrategyIsTheOnlyScore) {
  const Snapshot snapshot =
      snapshotOf({node("a", {"", "taints: [{key: k, effect: PreferNoSchedule}]"}), node("b"), pod("x", {.node = "b"})});
  const PodPtr subject = snapshotOf({pod("subject")}).pods().at(0);
  Gaps gaps;
  EXPECT_EQ(Simulation(snapshot, gaps).selectNode(*subject), 1U);
  EXPECT_EQ(Simulation(snapshot, gaps, Strategy::LeastRequested).selectNode(*subject), 0U);
}

}  // namespace allot::test::manifest
