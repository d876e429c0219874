#include "aggregator/cluster/cache/state.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "tests/core/builders.h"

namespace allot::test {

TEST(State, EachSnapshotListsThePodsOfItsMomentInOrder) {
  EXPECT_TRUE(rc::check([](const std::vector<uint16_t>& steps, uint8_t rarity) {
    State state(Origin::Cluster);
    ByName<PodPtr> held;
    std::vector<std::pair<Snapshot, std::vector<PodPtr>>> seen;
    for (const uint16_t step : steps) {
      const PodPtr one = pod(fmt::format("p{}", step % 37), asking(""));
      if (step % 3 == 0) {
        held.erase(one->key());
        state.put(one->key(), PodPtr());
      } else {
        state.put(one->key(), held[one->key()] = one);
      }
      if (step % 31 == 0) state.replace(held);
      if (step % (rarity % 40 + 1) != 0) continue;
      auto& expected = seen.emplace_back(state.snapshot(), std::vector<PodPtr>()).second;
      for (const auto& entry : held) expected.push_back(entry.second);
    }
    for (const auto& moment : seen) RC_ASSERT_FALSE(moment.first.inventory->pods != moment.second);
  }));
}

}  // namespace allot::test
