#include "core/scheduler/simulation.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <deque>

#include "tests/core/manifests.h"

namespace allot::test::manifest {
namespace {

size_t below(size_t limit) { return *rc::gen::resize(100, rc::gen::inRange<size_t>(0, limit)); }

/// Between them, these pods use every index that a plugin keeps.
const std::vector<PodPtr>& templates() {
  const std::string web = "labelSelector: {matchLabels: {app: web}}";
  const std::string required =
      ": {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, " + web + "}]}}";
  const std::string preferred =
      ": {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 5, podAffinityTerm: {topologyKey: zone, " + web +
      "}}]}}";
  const std::string prefersZone =
      "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 5, preference: "
      "{matchExpressions: [{key: zone, operator: In, values: [z1]}]}}]}}";
  static const std::vector<PodPtr> kPods =
      snapshotOf({
                     pod("big", {.requests = "cpu: 3, memory: 1Gi", .labels = "app: web"}),
                     pod("gpu", {.requests = "acme.dev/gpu: 1"}),
                     pod("port", {.container = "ports: [{containerPort: 1, hostPort: 80}]"}),
                     pod("zoned", {.requests = "cpu: 1", .spec = "nodeSelector: {zone: z1}"}),
                     pod("near", {.spec = "affinity: {podAffinity" + required}),
                     pod("apart", {.spec = "affinity: {podAntiAffinity" + required}),
                     pod("rather-near", {.spec = "affinity: {podAffinity" + preferred}),
                     pod("rather-apart", {.labels = "app: web", .spec = "affinity: {podAntiAffinity" + preferred}),
                     pod("rather-zoned", {.labels = "app: db", .spec = prefersZone}),
                     pod("spread", {.labels = "app: web",
                                    .spec = "topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1, "
                                            "whenUnsatisfiable: DoNotSchedule, " +
                                            web + "}]"}),
                 })
          .pods();
  return kPods;
}

NodePtr randomNode(const std::string& name) {
  auto node =
      std::make_shared<Node>(Node{.name = name,
                                  .labels = {{"zone", fmt::format("z{}", below(3))}, {"kubernetes.io/hostname", name}},
                                  .allocatable = {{"cpu", Amount(1000 * static_cast<int64_t>(1 + below(8)))},
                                                  {"memory", Amount(int64_t{8} << 30)},
                                                  {"acme.dev/gpu", Amount(static_cast<int64_t>(below(2)))},
                                                  {"pods", Amount(4)}}});
  if (below(3) == 0) node->softTaints.push_back({"key", "", "PreferNoSchedule"});
  return node;
}

/// All that the simulation says about each template.
std::string answersOf(Simulation& simulation) {
  std::string text;
  for (const PodPtr& pod : templates()) {
    const std::optional<NodeId> chosen = simulation.selectNode(*pod);
    text += pod->name + " to " + (chosen ? simulation.cluster().node(*chosen).name : "none") + ", of";
    for (const NodeId node : simulation.feasibleNodes(*pod)) text += " " + simulation.cluster().node(node).name;
    for (const auto& [node, scores] : simulation.scoresOf(*pod)) {
      for (const auto& [plugin, score] : scores) text += fmt::format(" {}/{}={}", node, plugin, score);
    }
    text += "; " + formatReasons(simulation.diagnose(*pod).summary()) + "\n";
  }
  return text;
}

/// The answers of a simulation that starts from the state that this one has reached.
std::string freshAnswersOf(const Simulation& simulation) {
  ByName<NodePtr> nodes;
  std::vector<PodPtr> pods;
  for (const NodeId id : simulation.cluster().nodes()) {
    const Node& node = simulation.cluster().node(id);
    nodes[node.name] = std::make_shared<Node>(node);
    for (const Pod* pod : simulation.cluster().podsOn(id)) {
      auto bound = std::make_shared<Pod>(*pod);
      bound->name = fmt::format("{:04}", pods.size());
      bound->node = node.name;
      pods.push_back(bound);
    }
  }
  Snapshot snapshot;
  snapshot.setNodes(std::move(nodes));
  snapshot.setPods(std::move(pods));
  Gaps gaps;
  Simulation fresh(snapshot, gaps);
  return answersOf(fresh);
}

void takeRandomSteps(Simulation& simulation, std::deque<Pod>& pods) {
  const ClusterState& cluster = simulation.cluster();
  for (size_t steps = below(8); steps > 0; --steps) {
    const size_t kind = below(10);
    if (kind < 2 || cluster.nodes().empty()) {
      const std::string name = fmt::format("n{}", below(20));
      if (!cluster.find(name)) simulation.addNode(randomNode(name));
      continue;
    }
    const NodeId node = cluster.nodes()[below(cluster.nodes().size())];
    const std::vector<const Pod*>& residents = cluster.podsOn(node);
    if (kind == 2) {
      simulation.removeNode(node);
    } else if (kind < 5 && !residents.empty()) {
      simulation.evict(*residents[below(residents.size())], node);
    } else {
      simulation.bind(pods.emplace_back(*templates()[below(templates().size())]), node);
    }
  }
}

}  // namespace

TEST(Simulation, AnswersAfterAnyStepsAsAFreshOneWouldAndRollsThemBack) {
  EXPECT_TRUE(rc::check([] {
    Snapshot snapshot;
    snapshot.setNodes({{"n1", randomNode("n1")}, {"n5", randomNode("n5")}});
    Gaps gaps;
    std::deque<Pod> pods;
    Simulation simulation(snapshot, gaps);
    takeRandomSteps(simulation, pods);
    const std::string first = answersOf(simulation);

    Simulation::Checkpoint outer(simulation);
    takeRandomSteps(simulation, pods);
    const std::string second = answersOf(simulation);
    RC_ASSERT(second == freshAnswersOf(simulation));
    {
      Simulation::Checkpoint inner(simulation);
      takeRandomSteps(simulation, pods);
      inner.rollback();
      RC_ASSERT(answersOf(simulation) == second);
      takeRandomSteps(simulation, pods);  // These stay, and may use the number of a node that was rolled back.
    }
    RC_ASSERT(answersOf(simulation) == freshAnswersOf(simulation));
    outer.rollback();
    RC_ASSERT(answersOf(simulation) == first);
  }));
}

TEST(Simulation, ReportsWhatKubeSchedulerWould) {
  struct Case {
    std::string name;
    Documents nodes;
    std::string expected;
  };
  const std::string small = "cpu: 1, memory: 1Gi, pods: 9";
  const std::string twoTaints = "taints: [{key: a, effect: NoSchedule}, {key: b, effect: NoSchedule}]";
  const std::vector<Case> cases{
      {"no nodes", {}, "no nodes available to schedule pods"},
      {"every resource that is short",
       {node("a", {.allocatable = small})},
       "1 Insufficient cpu, 1 Insufficient memory"},
      {"only the first filter that fails",
       {node("a", {"", "unschedulable: true", small})},
       "1 node(s) were unschedulable"},
      {"a node with two taints counts once",
       {node("a", {"", twoTaints}), node("b", {"", twoTaints})},
       "2 node(s) had untolerated taint(s)"},
      {"nothing for a node that fits", {node("a")}, ""},
  };
  const PodPtr subject = snapshotOf({pod("subject", {.requests = "cpu: 2, memory: 2Gi"})}).pods().at(0);
  for (const Case& row : cases) {
    const Snapshot snapshot = snapshotOf(row.nodes);
    Gaps gaps;
    EXPECT_EQ(formatReasons(Simulation(snapshot, gaps).diagnose(*subject).summary()), row.expected) << row.name;
  }
}

}  // namespace allot::test::manifest
