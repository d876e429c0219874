#include "shared/model/quantity.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "shared/base/error.h"
#include "shared/base/time.h"

namespace allot {

TEST(Quantity, IsExact) {
  const std::tuple<const char*, std::string_view, int64_t> rows[] = {
      {"100m", kCpu, 100},
      {"0.1", kCpu, 100},
      {".5", kCpu, 500},
      {"2100e-3", kCpu, 2100},
      {"1e3", kCpu, 1'000'000},
      {"1n", kCpu, 1},
      {"+1", kCpu, 1000},
      {"129M", kMemory, 129'000'000},
      {"123Mi", kMemory, 123 << 20},
      {"1.5Gi", kMemory, 3 << 29},
      {"1288490188800m", kMemory, 1'288'490'189},
      {"1E", kMemory, 1'000'000'000'000'000'000},
      {"9007199254740993", kMemory, 9'007'199'254'740'993}};
  for (const auto& [text, resource, expected] : rows)
    EXPECT_EQ(Quantity::parse(text).amount(resource).value, expected) << text;
}

TEST(Quantity, RefusesWhatKubernetesRefuses) {
  for (const auto* text : {"", "1K", "1GB", "1gi", "1 Gi", "1,5", "1.2.3", "Gi", "-1", "1e", "1e999999999999"}) {
    EXPECT_THROW(Quantity::parse(text), Error) << text;
  }
}

TEST(Quantity, ReadsWhatItWrites) {
  EXPECT_TRUE(rc::check([] {
    const Amount amount(*rc::gen::inRange<int64_t>(0, 1 << 20) << *rc::gen::inRange(0, 43));
    RC_ASSERT(Quantity::parse(formatQuantity(amount)).amount(kMemory) == amount);
  }));
}

TEST(Units, SumsSaturate) { EXPECT_EQ((Bytes(INT64_MAX) + Bytes(1)).value, INT64_MAX); }

TEST(Time, ReadsWhatItWrites) {
  EXPECT_TRUE(rc::check([] {
    const Time time(Duration(*rc::gen::resize(100, rc::gen::inRange<int64_t>(0, 9'000'000'000'000))));
    RC_ASSERT(parseTime(formatTime(time)) == time);
  }));
  EXPECT_EQ(parseTime("2026-03-01T10:00:00+01:00"), parseTime("2026-03-01T09:00:00Z"));
  EXPECT_EQ(parseTime("2026-02-29T00:00:00Z"), std::nullopt);
}

}  // namespace allot
