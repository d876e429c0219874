#include "aggregator/store/series/chunk.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <boost/algorithm/hex.hpp>
#include <random>

#include "aggregator/store/series/frame.h"
#include "shared/base/error.h"

namespace allot::history {
namespace {

/// Columns that are absent, constant, wandering, in pages, patchy or wild.
std::vector<Slice> randomSlices(uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<Slice> slices(1 + random() % 400);
  Time time(Duration(random() >> 23));
  for (Slice& slice : slices) slice.time = time += seed % 2 == 0 ? 10s : Duration(1 + random() % 20'000);
  for (size_t column = 0; column < kColumns; ++column) {
    const uint64_t shape = random() % 6;
    auto value = static_cast<int64_t>(random() >> (9 + random() % 55));
    for (Slice& slice : slices) {
      if (shape >= 2) value = std::clamp<int64_t>(value + static_cast<int64_t>(random() % 99) - 49, 0, kLargestValue);
      if (shape == 5) value = random() % 9 == 0 ? kLargestValue : static_cast<int64_t>(random() >> (8 + random() % 56));
      if (shape == 0 || (shape == 4 && random() % 3 == 0)) continue;
      slice.values.at(column) = shape == 3 ? value % 1'000'000 * 4096 : value;
    }
  }
  return slices;
}

}  // namespace

TEST(Chunk, LosesNothing) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    const std::vector<Slice> samples = randomSlices(seed), sums = sumBySteps(samples, 5min);
    RC_ASSERT((decodeChunk(encodeChunk(samples)) == samples));
    RC_ASSERT((decodeChunk(encodeChunk(sums)) == sums));
    RC_ASSERT(decodeChunk(encodeChunk(samples), Depth::Use).back().usage().memory.get() ==
              samples.back().usage().memory.get());
  }));
}

TEST(Chunk, OfAnIdleHourTakesAFewBytes) {
  std::vector<Slice> samples;
  samples.reserve(360);
  for (int i = 0; i < 360; ++i)
    samples.push_back(sampleOf(Time(10s * i), 10s, {Millicores(1), Millicores(1), Bytes(1 << 26), Bytes(1 << 26)}));
  EXPECT_LT(encodeChunk(samples).size(), 32);
}

TEST(Chunk, ThatIsCutShortIsRefused) {
  const std::string bytes = encodeChunk(randomSlices(7));
  for (const size_t size : {size_t{0}, size_t{9}, bytes.size() / 2})
    EXPECT_THROW(decodeChunk(bytes.substr(0, size)), Error);
}

TEST(Chunk, FromBeforeAColumnWasAddedKeepsItsValuesAndHistograms) {
  std::vector<Slice> sums = sumBySteps(randomSlices(7), 5min);
  const std::string older = encodeChunk(sums, kColumns - 2);
  for (Slice& sum : sums) sum[Column::Refaults] = sum[Column::CoreMask] = kUnknown;
  EXPECT_TRUE(decodeChunk(older) == sums);
}

TEST(Chunk, OfEachVersionIsStillRead) {
  std::vector<Slice> samples;
  for (int64_t i = 0; i < 12; ++i) {
    const Millicores cpu(i % 3 * 7);
    const Bytes memory(4096 * (900 + i * i % 5));
    Slice& sample = samples.emplace_back(sampleOf(Time(10s * i), 10s, {cpu, cpu, memory, memory}));
    sample[Column::CpuPressure] = sample[Column::CpuFull] = cpu.value * i;
  }
  const std::string first =
      boost::algorithm::unhex(std::string("011f11fffff800002028a4ce5ea4d23cc54129ade968dfdd6d8f8a12289a3868"
                                          "f8f9c478ed88da1b97776c05ce7f91a82895ae68cffc53d56b754e36adec87"));
  const std::string second =
      boost::algorithm::unhex(std::string("021f11fffff800002028a4ce5ea4d23cc54129ade968dfdafade6d6dec5177ae"
                                          "109813e396171ec342ad066066cdf4e9e0972b5616014c"));
  EXPECT_TRUE(decodeChunk(first) == samples);
  EXPECT_TRUE(decodeChunk(second) == samples);
}

TEST(Chunk, OfAnUnknownVersionIsRefused) {
  std::string bytes = encodeChunk(randomSlices(7));
  ++bytes[0];
  EXPECT_THROW(decodeChunk(bytes), Error);
}

TEST(Frame, LosesNothing) {
  EXPECT_TRUE(rc::check([](uint64_t seed, int32_t skew) {
    const std::vector<Slice> samples = randomSlices(seed);
    FrameWriter writer{Duration(skew)};
    for (size_t i = 0; i < samples.size(); ++i) writer.add(static_cast<int64_t>(i * 7919 % 1000), samples[i]);
    FrameReader reader(Time(), writer.bytes());
    RC_ASSERT(reader.skew().count() == skew);
    for (size_t i = 0; i < samples.size(); ++i) {
      RC_ASSERT(reader.next());
      RC_ASSERT(reader.series() == static_cast<int64_t>(i * 7919 % 1000));
      RC_ASSERT((reader.sample().values == samples[i].values));
    }
    RC_ASSERT(!reader.next());
  }));
}

TEST(Histogram, PercentilesOfAddedPartsAreNearTheTrueOnes) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    std::mt19937_64 random(seed);
    std::vector<int64_t> values(100 * (1 + random() % 9));
    for (int64_t& value : values) value = static_cast<int64_t>(random() >> (24 + seed % 30 + random() % 8));
    for (const auto& [bits, error] : {std::pair(Histogram::kCpuBits, 0.0625), {Histogram::kMemoryBits, 0.03125}}) {
      Histogram sum(bits), part(bits);
      for (const int64_t value : values) (random() % 2 == 0 ? sum : part).add(Amount(value));
      sum.add(part);
      std::ranges::sort(values);
      const auto exact = static_cast<double>(values[values.size() * 95 / 100 - 1]);
      RC_ASSERT(std::abs(static_cast<double>(sum.quantile(0.95)->value) - exact) <= exact * error);
    }
  }));
}

}  // namespace allot::history
