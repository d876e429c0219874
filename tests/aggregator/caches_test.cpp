#include "aggregator/cluster/cache/caches.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "tests/core/builders.h"

namespace allot::test {

TEST(PodCache, EachSnapshotListsThePodsOfItsMomentInOrder) {
  EXPECT_TRUE(rc::check([](const std::vector<uint16_t>& steps, uint8_t rarity) {
    Caches caches(Origin::Cluster);
    ByName<PodPtr> held;
    std::vector<std::pair<Snapshot, std::vector<PodPtr>>> seen;
    for (const uint16_t step : steps) {
      const PodPtr one = pod(fmt::format("p{}", step % 37), asking(""));
      if (step % 3 == 0) {
        held.erase(one->key());
        caches.pods.remove(one->key());
      } else {
        caches.pods.put(held[one->key()] = one);
      }
      if (step % 31 == 0) caches.pods.replace(held);
      if (step % (rarity % 40 + 1) != 0) continue;
      auto& expected = seen.emplace_back(caches.snapshot(), std::vector<PodPtr>()).second;
      for (const auto& entry : held) expected.push_back(entry.second);
    }
    for (const auto& moment : seen) RC_ASSERT_FALSE(moment.first.pods() != moment.second);
  }));
}

}  // namespace allot::test
