#include "core/scheduler/node_sample.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <deque>
#include <set>

#include "core/scheduler/simulation.h"
#include "shared/base/cancellation.h"
#include "tests/core/manifests.h"

namespace allot::test::manifest {
namespace {

/// Their names sort them by zone. `cpusOf(i)` gives each its size.
template <class CpusOf>
Snapshot withZonedNodes(Snapshot snapshot, int count, CpusOf cpusOf) {
  ByName<NodePtr> nodes;
  for (int i = 0; i < count; ++i) {
    const std::string name = fmt::format("n{:04}", i);
    const Labels labels{{"topology.kubernetes.io/zone", std::to_string(3 * i / count)},
                        {"kubernetes.io/hostname", name}};
    nodes[name] = std::make_shared<Node>(
        Node{.name = name, .labels = labels, .allocatable = {{"cpu", Amount(1000 * cpusOf(i))}}});
  }
  snapshot.setNodes(std::move(nodes));
  return snapshot;
}

PodPtr oneCpuPod(const std::string& spec = "") {
  return snapshotOf({pod("subject", {.requests = "cpu: 1", .labels = "app: web", .spec = spec})}).pods().at(0);
}

}  // namespace

TEST(NodeSample, IsAsLargeAsThatOfKubeScheduler) {
  struct Case {
    size_t nodes;
    int64_t percentage;
    size_t expected;
  };
  for (const Case& row : {Case{99, 10, 99}, Case{100, 0, 100}, Case{200, 0, 100}, Case{1000, 0, 420},
                          Case{1000, 40, 400}, Case{1000, 100, 1000}, Case{5000, 0, 500}, Case{6000, 0, 300}}) {
    EXPECT_EQ(numFeasibleNodesToFind(row.nodes, row.percentage), row.expected) << row.nodes << ", " << row.percentage;
  }
}

TEST(NodeSample, LeavesOutTheBestNodeOnlyWhereKubeSchedulerMight) {
  const auto findsLargest = [](int nodes, const std::string& configuration) {
    const Snapshot snapshot =
        withZonedNodes(snapshotOf({"{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, " +
                                   configuration + "}"}),
                       nodes, [&](int i) { return i == nodes - 1 ? 64 : 2; });
    Gaps gaps;
    Simulation simulation(snapshot, gaps);
    return simulation.selectNode(*oneCpuPod()) == simulation.cluster().nodes().back();
  };
  EXPECT_TRUE(findsLargest(100, ""));
  EXPECT_FALSE(findsLargest(600, ""));
  EXPECT_TRUE(findsLargest(600, "percentageOfNodesToScore: 100"));
  EXPECT_FALSE(findsLargest(600, "percentageOfNodesToScore: 100, profiles: [{percentageOfNodesToScore: 20}]"));
}

TEST(NodeSample, HasEveryZone) {
  const Snapshot snapshot = withZonedNodes({}, 3000, [](int) { return 4; });
  const ClusterState cluster(snapshot);
  const NodeSet order = interleaveZones(cluster, cluster.nodes());
  EXPECT_EQ(NodeSet(order.begin(), order.begin() + 4), (NodeSet{0, 1000, 2000, 1}));
  EXPECT_EQ(std::set(order.begin(), order.end()).size(), 3000U);
}

TEST(NodeSample, FindsANodeWheneverOneIsFeasibleAndRepeatsItselfAfterARollback) {
  const std::string web = "labelSelector: {matchLabels: {app: web}}";
  const std::vector<PodPtr> kinds{
      oneCpuPod(), oneCpuPod("topologySpreadConstraints: [{topologyKey: topology.kubernetes.io/zone, " + web + "}]"),
      oneCpuPod("affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: "
                "kubernetes.io/hostname, " +
                web + "}]}}")};
  EXPECT_TRUE(rc::check([&] {
    const auto between = [](int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high)); };
    const int every = between(1, 60);
    const int offset = between(0, every);
    const Snapshot snapshot = withZonedNodes({}, between(101, 260), [&](int i) { return i % every == offset ? 2 : 0; });
    std::deque<Pod> pods;
    for (int left = between(1, 30); left > 0; --left) pods.push_back(*kinds[between(0, 3)]);

    Gaps gaps;
    Simulation simulation(snapshot, gaps);
    const auto placeAll = [&] {
      Simulation::Checkpoint before(simulation);
      NodeSet chosen;
      for (const Pod& next : pods) {
        const std::optional<NodeId> node = simulation.selectNode(next);
        const NodeSet& feasible = simulation.feasibleNodes(next);
        RC_ASSERT((node ? std::ranges::count(feasible, *node) == 1 : feasible.empty()));
        if (node) simulation.bind(next, chosen.emplace_back(*node));
      }
      before.rollback();
      return chosen;
    };
    RC_ASSERT(placeAll() == placeAll());
  }));
}

TEST(NodeSample, StopsOnceTheWorkIsCancelled) {
  const Snapshot snapshot = withZonedNodes({}, 300, [](int) { return 4; });
  const PodPtr subject = oneCpuPod();
  Gaps gaps;
  Simulation simulation(snapshot, gaps);
  std::stop_source stop;
  const CancellationScope scope(stop.get_token());
  EXPECT_TRUE(simulation.selectNode(*subject));
  stop.request_stop();
  EXPECT_THROW(simulation.selectNode(*subject), Cancelled);
  EXPECT_THROW(simulation.fits(*subject, 0), Cancelled);
  EXPECT_THROW(simulation.diagnose(*subject), Cancelled);
}

}  // namespace allot::test::manifest
