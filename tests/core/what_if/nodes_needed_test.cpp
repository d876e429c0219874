#include "core/placement/what_if/nodes_needed.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

namespace allot::test {

TEST(FewestNodes, IsExactWhetherOrNotEachNodeHelpsAsMuchAsTheLast) {
  EXPECT_TRUE(rc::check([] {
    const auto between = [](int64_t low, int64_t high) { return *rc::gen::resize(100, rc::gen::inRange(low, high)); };
    const int64_t needed = between(1, 4000);
    const int64_t bend = between(0, needed + 1);
    const int64_t beforeBend = between(1, 20);
    const int64_t afterBend = between(1, 20);
    const int64_t beyondHelp = between(0, 3);
    const auto missingWith = [&](const NodeCounts& counts) {
      const int64_t nodes = std::min(counts[0], needed);
      return beyondHelp + beforeBend * std::max<int64_t>(bend - nodes, 0) +
             afterBend * (needed - std::max(nodes, bend));
    };
    RC_ASSERT((fewestNodes(1, missingWith) == NodeCounts{needed}));
  }));
}

}  // namespace allot::test
