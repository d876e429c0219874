#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <deque>
#include <random>
#include <set>

#include "core/placement/scale_in.h"
#include "core/placement/workload_pods.h"
#include "core/scheduler/budgets.h"
#include "core/scheduler/simulation.h"
#include "tests/core/manifests.h"

// Each index must give what a plain search would, also once it has had to drop some of what it kept.
namespace allot::test::manifest {
namespace {

class Dice {
 public:
  explicit Dice(uint32_t seed) : engine_(seed) {}
  size_t roll(size_t sides) { return engine_() % sides; }
  std::string name(size_t sides) { return std::to_string(roll(sides)); }

  Selector selector() {
    Selector selector;
    for (size_t left = roll(3); left > 0; --left) {
      selector.push_back({roll(2) == 0 ? "app" : "tier", static_cast<Requirement::Operator>(roll(6) % 4), {name(3)}});
      if (roll(4) == 0) selector.back().values.push_back(name(3));
    }
    return selector;
  }

  Pod pod(size_t number) {
    Labels labels{{"app", name(3)}};
    if (roll(2) == 0) labels["tier"] = name(3);
    return {.ns = name(2),
            .name = fmt::format("{:04}", number),
            .labels = labels,
            .effective = std::make_shared<EffectiveRequests>(),
            .terminating = roll(8) == 0};
  }

 private:
  std::mt19937 engine_;
};

Snapshot nodesInZones(size_t count) {
  ByName<NodePtr> nodes;
  for (size_t i = 0; i < count; ++i) {
    const std::string name = fmt::format("n{}", i);
    Labels labels{{"kubernetes.io/hostname", name}};
    if (i > 0) labels["zone"] = std::to_string(i % 3);
    nodes[name] = std::make_shared<Node>(
        Node{.name = name, .labels = labels, .allocatable = {{"cpu", Amount(8000)}, {"memory", Amount(8000)}}});
  }
  Snapshot snapshot;
  snapshot.setNodes(std::move(nodes));
  return snapshot;
}

void expectTally(const ClusterState& cluster, const PodMatcher& matcher, const PodTally& tally) {
  const TopologyPtr zones = cluster.sharedTopology("zone");
  std::vector<int> byZone(zones->domainLimit);
  for (const NodeId node : cluster.nodes()) {
    const auto pods =
        std::ranges::count_if(cluster.podsOn(node), [&](const Pod* it) { return cluster.matches(matcher, *it); });
    ASSERT_EQ(tally.byNode()[node], pods);
    if (zones->domainOf[node] != Topology::kNoLabel) byZone[zones->domainOf[node]] += static_cast<int>(pods);
  }
  ASSERT_EQ(tally.in(zones).byDomain(), byZone);
  ASSERT_EQ(tally.in(zones).occupied(), byZone.size() - std::ranges::count(byZone, 0));
}

/// One of hundreds of templates, each with its own requests, node rules, spread and anti-affinity.
Pod podOfTemplate(size_t number) {
  const std::string app = std::to_string(number);
  const PodAffinityTerm siblings{.selector = selectorOf({{"app", app}}), .topologyKey = "zone"};
  const Amount cpu(static_cast<int64_t>(number % 50));
  Constraints constraints{.nodeAffinity = {{.labels = {{"kubernetes.io/hostname",
                                                        Requirement::Operator::NotIn,
                                                        {fmt::format("n{}", number % 6), app}}}}},
                          .antiAffinity = {siblings},
                          .softSpread = {{siblings}}};
  return {
      .ns = "default",
      .labels = {{"app", app}},
      .effective = std::make_shared<EffectiveRequests>(EffectiveRequests{.requests = {{"cpu", cpu}}, .scoredCpu = cpu}),
      .constraints = std::make_shared<Constraints>(std::move(constraints))};
}

}  // namespace

TEST(NodeSet, LosesTheNodesThatEraseIfWouldRemove) {
  EXPECT_TRUE(rc::check([](uint32_t seed) {
    Dice dice(seed);
    NodeSet nodes(dice.roll(300));
    for (NodeId& node : nodes) node = static_cast<NodeId>(dice.roll(1000));
    const auto fails = [limit = dice.roll(1U << dice.roll(12))](NodeId node) { return node < limit; };
    NodeSet expected = nodes;
    std::erase_if(expected, fails);
    removeNodes(nodes, fails);
    RC_ASSERT(nodes == expected);
  }));
}

TEST(Indexes, CountPodsAsTheyComeAndGo) {
  for (uint32_t seed = 0; seed < 3; ++seed) {
    Dice dice(seed);
    const Snapshot snapshot = nodesInZones(6);
    std::deque<Pod> pods;
    ClusterState cluster(snapshot);
    const Pod owner{.ns = "0"};
    const PodMatcher heldMatcher({.selector = selectorOf({{"app", "1"}})}, owner);
    const PodTallyPtr held = cluster.countPods({heldMatcher}, ClusterState::Terminating::Count);
    for (size_t step = 0; step < 2400; ++step) {
      const auto node = static_cast<NodeId>(dice.roll(6));
      const std::vector<const Pod*>& residents = cluster.podsOn(node);
      if (step < 1200 || residents.empty() || dice.roll(4) == 0) {
        cluster.addPod(pods.emplace_back(dice.pod(step)), node);
      } else {
        cluster.removePod(*residents[dice.roll(residents.size())], node);
      }
      if (step % 8 != 0) continue;
      Selector selector = dice.selector();
      selector.push_back({std::to_string(step), Requirement::Operator::DoesNotExist});
      const PodMatcher matcher({.selector = selector}, owner);
      expectTally(cluster, matcher, *cluster.countPods({matcher}, ClusterState::Terminating::Count));
    }
    expectTally(cluster, heldMatcher, *held);
  }
}

TEST(Indexes, ScoreAsAFreshSimulationWouldAfterHundredsOfTemplates) {
  constexpr size_t kTemplates = 300;
  Dice dice(1);
  const Snapshot snapshot = nodesInZones(6);
  Gaps gaps;
  std::deque<Pod> pods;
  std::vector<NodeId> nodes;
  Simulation simulation(snapshot, gaps);
  for (size_t step = 0; step < 3 * kTemplates; ++step) {
    const Pod next = podOfTemplate(step < 2 * kTemplates ? step % kTemplates : dice.roll(kTemplates));
    if (step % 60 == 59) {
      Simulation fresh(snapshot, gaps);
      for (size_t i = 0; i < pods.size(); ++i) fresh.bind(pods[i], nodes[i]);
      ASSERT_EQ(simulation.scoresOf(next), fresh.scoresOf(next)) << step;
    }
    if (const auto node = simulation.selectNode(next))
      simulation.bind(pods.emplace_back(next), nodes.emplace_back(*node));
  }
}

TEST(Indexes, FindTheBudgetsOfAPodAndThePodsOfAWorkload) {
  EXPECT_TRUE(rc::check([](uint32_t seed) {
    Dice dice(seed);
    std::vector<PodPtr> pods;
    std::vector<ObjectPtr> budgets;
    for (size_t i = 0; i < 12; ++i) {
      pods.push_back(std::make_shared<Pod>(dice.pod(i)));
      DisruptionBudget budget{{{"PodDisruptionBudget", dice.name(2), std::to_string(i)}}};
      if (dice.roll(6) > 0) budget.selector = dice.selector();
      budgets.push_back(std::make_shared<DisruptionBudget>(budget));
    }
    std::ranges::sort(pods, {}, &Pod::key);
    Snapshot snapshot;
    snapshot.setPods(pods);
    snapshot.putObjects(budgets);

    BudgetIndex index(snapshot.all<DisruptionBudget>().seenSoFar());
    WorkloadPods workloadPods(snapshot);
    for (const PodPtr& each : pods) {
      std::multiset<const DisruptionBudget*> expected;
      for (const DisruptionBudget& budget : snapshot.all<DisruptionBudget>().seenSoFar().inNamespace(each->ns)) {
        if (budget.selector && matches(*budget.selector, each->labels)) expected.insert(&budget);
      }
      const std::vector<const DisruptionBudget*> found = index.covering(*each);
      RC_ASSERT((std::multiset(found.begin(), found.end()) == expected));

      Workload workload = workloadNamed(each->ns, {"Deployment", "web"});
      workload.selector = dice.selector();
      RC_ASSERT((workloadPods.of(workload) == existingPods(snapshot, workload)));
    }
  }));
}

}  // namespace allot::test::manifest
