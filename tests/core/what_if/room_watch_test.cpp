#include "core/placement/controllers/room_watch.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <deque>
#include <random>

#include "tests/core/manifests.h"

namespace allot::test::manifest {

TEST(RoomWatch, NeverHidesANodeThatHasComeFree) {
  const Snapshot snapshot = snapshotOf({node("a"), node("b", {.allocatable = "cpu: 8, memory: 4Gi, pods: 3"}),
                                        node("c", {.spec = "unschedulable: true"})});
  const std::vector<PodPtr> kinds =
      snapshotOf({pod("cpu", {.requests = "cpu: 3"}), pod("memory", {.requests = "memory: 3Gi"}),
                  pod("both", {.requests = "cpu: 2, memory: 2Gi"}),
                  pod("port", {.container = "ports: [{containerPort: 1, hostPort: 80}]"})})
          .pods();
  int triesSpared = 0;
  for (uint32_t seed = 0; seed < 200; ++seed) {
    std::mt19937 engine(seed);
    Gaps gaps;
    std::deque<Pod> pods;
    Simulation simulation(snapshot, gaps);
    const Pod& subject = *kinds[seed % kinds.size()];
    std::optional<RoomWatch> watch;
    for (int step = 0; step < 30; ++step) {
      const auto id = static_cast<NodeId>(engine() % 3);
      const std::vector<const Pod*>& residents = simulation.cluster().podsOn(id);
      if (!watch || residents.empty() || engine() % 3 == 0) {
        simulation.bind(pods.emplace_back(*kinds[engine() % kinds.size()]), id);
      } else {
        simulation.evict(*residents[engine() % residents.size()], id);
        watch->podLeft(id);
      }
      if (step == 8) watch.emplace(simulation, subject);
      if (!watch || watch->mayFit()) continue;
      ++triesSpared;
      ASSERT_TRUE(simulation.feasibleNodes(subject).empty()) << "seed " << seed;
    }
  }
  EXPECT_GT(triesSpared, 100);
}

}  // namespace allot::test::manifest
