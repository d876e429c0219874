#include "aggregator/access/ttl_cache.h"

#include <gtest/gtest.h>

namespace allot::access {

TEST(TtlCache, ForgetsAValueThatHasExpired) {
  TtlCache<int> cache(2);
  cache.put("key", 1, 1h);
  EXPECT_EQ(cache.get("key"), 1);
  cache.put("key", 2, 0s);
  EXPECT_EQ(cache.get("key"), std::nullopt);
}

TEST(TtlCache, WhenFullEvictsWhatExpiresFirst) {
  TtlCache<int> cache(2);
  cache.put("node", 1, 1h);
  for (int i = 0; i < 100; ++i) cache.put(std::to_string(i), i, 1min);
  EXPECT_EQ(cache.get("node"), 1);
  EXPECT_EQ(cache.get("98"), std::nullopt);
  EXPECT_EQ(cache.get("99"), 99);
}

}  // namespace allot::access
