#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <random>
#include <set>

#include "aggregator/store/maintenance/history_file.h"
#include "aggregator/store/maintenance/retention.h"
#include "aggregator/store/reader/stored_history.h"
#include "aggregator/store/records/allocations.h"
#include "aggregator/store/records/specs.h"
#include "aggregator/store/series/archive.h"
#include "aggregator/store/series/journal.h"
#include "aggregator/store/series/receipts.h"
#include "core/history/points.h"
#include "shared/base/error.h"

namespace allot::history {
namespace {

/// Ahead of the clock, so that no series is held for having been written a moment ago.
const Time kStart = floorTo(now(), 24h * 16) + 24h * 32;

class History : public testing::Test {
 protected:
  bool add(Time time, int64_t cpu, const std::vector<std::string>& pods = {}) {
    const Slice sample = sampleOf(time, 10s, {Millicores(cpu), Millicores(cpu + 1)});
    Delivery delivery{"n", "spool", time.time_since_epoch() / 10s, time, 0s, {{{Level::Node}, sample}}};
    for (const auto& pod : pods)
      delivery.samples.emplace_back(Names{.level = Level::Pod, .cgroup = pod, .ns = "a", .pod = pod}, sample);
    return archive.store(delivery);
  }
  void sealAll(Time present = kStart + 24h * 99) {
    db.transact([&] {
      for (const NodeHour& hour : hoursToSeal(db, present)) seal(db, hour);
    });
  }
  Answer read(Time from, Time until, std::optional<Duration> step) {
    Answer answer;
    db.transact([&] {
      answer =
          readPoints(StoredHistory(db), {.node = "n", .from = from, .until = until, .step = step, .present = until});
    });
    return answer;
  }

  HistoryFile db{":memory:"};
  Archive archive{db};
};

}  // namespace

TEST_F(History, AnyRangeAndStepAgreesWithTheSamplesInWhateverOrderTheyCame) {
  std::mt19937 random(1);
  std::map<Time, int64_t> truth;
  for (int i = 0; i < 1500; ++i) {
    const Time time = kStart + 10s * (random() % 30'000);
    const auto [at, fresh] = truth.emplace(time, random() % 4000);
    ASSERT_EQ(add(time, at->second), fresh);
    if (i == 500 || i == 1100) sealAll();
  }
  EXPECT_TRUE(rc::check([&](uint32_t seed) {
    random.seed(seed);
    const Duration step = std::array<Duration, 7>{1min, 5min, 7min, 15min, 1h, 6h, 24h}.at(random() % 7);
    const Time from = kStart + 1s * (random() % 200'000), until = from + 1s * (1 + random() % 200'000);
    std::map<Time, std::vector<int64_t>> steps;
    for (auto at = truth.lower_bound(from); at != truth.lower_bound(until); ++at)
      steps[std::max(from, floorTo(at->first, step))].push_back(at->second);
    const std::vector<Point> points = read(from, until, step).points;
    RC_ASSERT(points.size() == steps.size());
    for (const Point& point : points) {
      const auto& values = steps.at(point.time);
      const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
      RC_ASSERT(std::abs(static_cast<double>(point.resources.at("cpu").used->value) - mean) <= 0.7);
      RC_ASSERT(point.resources.at("cpu").peak->value == std::ranges::max(values) + 1);
    }
  }));
}

TEST_F(History, SumsOutliveSamplesAndKeepTheirPercentiles) {
  const Time present = kStart + 24h * 40, old = present - 24h * 3;
  add(present - 24h * 31, 7);
  for (int i = 0; i < 100; ++i) add(old + 10s * i, i < 90 ? 10 : 1000);
  add(present - 1h, 7);
  sealAll();
  prune(db, present, 24h * 30, {});
  const std::vector<Point> days = read(kStart, present, 24h).points;
  ASSERT_EQ(days.size(), 2);
  EXPECT_EQ(days[0].resources.at("cpu").used, Amount(109));
  EXPECT_EQ(days[0].percentiles.at("cpu").p50, Amount(10));
  EXPECT_NEAR(days[0].percentiles.at("cpu").p95.value, 1000, 60);
  const Answer fine = read(old, old + 1h, 1min);
  EXPECT_EQ(fine.points.size(), 4);
  EXPECT_EQ(fine.warnings.size(), 1);

  add(old + 1000s, 109 + 101);  // Too late for the samples, and not for the sums.
  sealAll();
  EXPECT_EQ(read(old, old + 1h, 1h).points.at(0).resources.at("cpu").used, Amount(110));
}

TEST_F(History, TheFileStopsGrowingUnderSteadyChurn) {
  const Bytes empty = db.size().used;
  std::map<int64_t, Bytes> sizes;
  for (int64_t hour = 0; hour < int64_t{24} * 52; hour += 2) {
    const Time time = kStart + 1h * hour;
    const std::string name = fmt::format("pod-{:05}", hour);
    add(time, hour % 100, {name + "-a", name + "-b", name + "-c"});
    db.transact([&] {
      beginAllocation(db, {.node = "n", .ns = "a", .pod = name, .since = time, .until = time + 1h});
      beginSpec(db, {"pods", hour}, "Pod", name, time);
      endSpec(db, "pods", hour, time + 1h);
    });
    if (hour % 24 != 0) continue;
    sealAll(time);
    prune(db, time, 24h * 16, {});
    sizes[hour / 24] = db.size().used;
  }
  EXPECT_GT((sizes[16] - empty) / (sizes[2] - empty), 1.4);
  EXPECT_LT(sizes[51] / sizes[35], 1.03);
}

TEST_F(History, ASizeLimitTakesOldDetailBeforeHistory) {
  std::mt19937 random(1);
  std::vector<std::string> pods;
  pods.reserve(10);
  for (int i = 0; i < 10; ++i) pods.push_back(std::to_string(i));
  const Time present = kStart + 48h;
  for (Time time = kStart; time < present; time += 1min) add(time, static_cast<int64_t>(random() % 4000), pods);
  sealAll();
  const Bytes most(db.size().used.value * 9 / 10);
  const auto days = read(kStart, present, 24h).points;
  ASSERT_TRUE(fitInto(db, present, most, {}));
  EXPECT_LE(db.size().file, most);
  EXPECT_EQ(read(kStart, present, 24h).points.at(0).resources.at("cpu").used, days.at(0).resources.at("cpu").used);
  EXPECT_EQ(read(kStart, kStart + 1h, 1min).points.size(), 12);
  EXPECT_EQ(read(present - 1h, present, 1min).points.size(), 60);
  EXPECT_FALSE(fitInto(db, present, Bytes(1), {}));
  EXPECT_EQ(read(kStart, present, 1min).points.size(), 60);
}

TEST_F(History, ASizeLimitGivesUpNothingForABacklogThatFitsOnceSealed) {
  std::vector<std::string> pods(20);
  for (size_t i = 0; i < pods.size(); ++i) pods[i] = std::to_string(i);
  const Time old = kStart - 24h * 10, present = kStart + 25h;
  add(old, 7, pods);
  sealAll();
  for (Time time = kStart; time < kStart + 24h; time += 10s) add(time, 100, pods);
  const Bytes most(db.size().used.value * 3 / 4);
  EXPECT_TRUE(fitInto(db, present, most, {}));
  sealAll();
  EXPECT_TRUE(fitInto(db, present, most, {}));
  EXPECT_LE(db.size().file, most);
  EXPECT_EQ(read(old, kStart, 24h).points.size(), 1);
  EXPECT_EQ(read(kStart, kStart + 1h, 10s).points.size(), 360);
}

TEST_F(History, ReceiptsTellEachRepeatAndBecomeOneRun) {
  EXPECT_TRUE(rc::check([&](const std::vector<uint8_t>& numbers) {
    db.transact([&] {
      db.run("DELETE FROM receipts");
      std::set<int> seen;
      for (const int number : numbers)
        RC_ASSERT(noteReceipt(db, 1, "s", number % 30, kStart) == seen.insert(number % 30).second);
      for (int number = 0; number < 30; ++number) noteReceipt(db, 1, "s", number, kStart);
      RC_ASSERT(db.number("SELECT count(*) FROM receipts") == 1);
    });
  }));
}

}  // namespace allot::history
