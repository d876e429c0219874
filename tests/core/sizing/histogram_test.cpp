#include "core/sizing/histogram.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>

namespace allot {
namespace {

Histogram histogramOf(const std::vector<int64_t>& values, int bits = Histogram::kCpuBits) {
  Histogram histogram(bits);
  for (const int64_t value : values) histogram.add(Amount(value));
  return histogram;
}

/// Values of every order of magnitude, up to a tebibyte.
std::vector<int64_t> randomValues() {
  const auto value = rc::gen::mapcat(rc::gen::resize(100, rc::gen::inRange(1, 41)), [](int bits) {
    return rc::gen::resize(100, rc::gen::inRange<int64_t>(0, int64_t{1} << bits));
  });
  return *rc::gen::nonEmpty(rc::gen::container<std::vector<int64_t>>(value));
}

TEST(Histogram, IsExactForSmallValues) {
  struct Case {
    const char* name;
    std::vector<int64_t> values;
    std::optional<Amount> median;
    std::optional<double> shareAboveTwo;
  };
  const Case cases[] = {
      {"no values", {}, std::nullopt, std::nullopt},        {"a value at the bound is not above it", {2}, Amount(2), 0},
      {"an even count", {1, 2, 3, 4}, Amount(2), 0.5},      {"in falling order", {9, 7, 5, 0}, Amount(5), 0.75},
      {"a negative value counts as 0", {-5}, Amount(0), 0},
  };
  for (const Case& it : cases) {
    EXPECT_EQ(histogramOf(it.values).quantile(0.5), it.median) << it.name;
    EXPECT_EQ(histogramOf(it.values).shareAbove(Amount(2)), it.shareAboveTwo) << it.name;
  }
}

TEST(Histogram, GivesAPercentileWithinHalfABucket) {
  EXPECT_TRUE(rc::check([] {
    std::vector<int64_t> values = randomValues();
    const int bits = *rc::gen::element(Histogram::kCpuBits, Histogram::kMemoryBits);
    const int percentile = *rc::gen::element(50, 95, 99, 100);
    const int64_t estimate = histogramOf(values, bits).quantile(percentile / 100.0)->value;
    std::ranges::sort(values);
    const int64_t exact = values[(values.size() * percentile + 99) / 100 - 1];
    RC_ASSERT(std::abs(estimate - exact) <= exact >> (bits + 1));
  }));
}

TEST(Histogram, AddsUpToWhatOneWouldHaveCounted) {
  EXPECT_TRUE(rc::check([] {
    std::vector<int64_t> first = randomValues();
    const std::vector<int64_t> second = randomValues();
    Histogram sum = histogramOf(first);
    sum.add(histogramOf(second));
    first.insert(first.end(), second.begin(), second.end());
    RC_ASSERT(sum == histogramOf(first));
    RC_ASSERT(sum.total() == std::ssize(first));
  }));
}

TEST(Histogram, HasABucketForTheLargestAmount) {
  EXPECT_LT(histogramOf({INT64_MAX}, Histogram::kMemoryBits).first(), Histogram::kBuckets);
}

}  // namespace
}  // namespace allot
