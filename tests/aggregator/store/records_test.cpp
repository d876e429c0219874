#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "aggregator/store/maintenance/history_file.h"
#include "aggregator/store/maintenance/retention.h"
#include "aggregator/store/records/allocations.h"
#include "aggregator/store/records/decisions.h"
#include "aggregator/store/records/firings.h"
#include "aggregator/store/records/kills.h"
#include "aggregator/store/series/archive.h"
#include "aggregator/store/series/find_series.h"
#include "aggregator/store/series/journal.h"
#include "shared/json/writer.h"

namespace allot::history {
namespace {

const Time kMidday = *parseTime("2026-03-01T12:00:00Z");

class StoredRecords : public testing::Test {
 protected:
  /// The label "pool" of each interval of the nodes.
  std::string pools() {
    std::string all;
    readAllocations(db, {.ofNodes = true, .until = Time::max(), .content = AllocationFilter::Content::Labels},
                    [&](const AllocationInterval& interval) { all += interval.labels.at("pool"); });
    return all;
  }

  HistoryFile db{":memory:"};
};

TEST_F(StoredRecords, ADecisionKeepsTheCodesOfItsReasons) {
  const PodDecision decision{
      kMidday,
      "waiting",
      "a",
      "p",
      "u",
      "pools",
      "fixed",
      "n",
      "no room",
      {{Reason(reason::kInsufficient, "cpu", "same text"), 3}, {Reason(reason::kSubsetFull, "fixed", "same text"), 0}},
      kMidday - 1s};
  saveDecision(db, decision);
  EXPECT_EQ(readDecisions(db, {.pod = "p"}, 9), std::vector{decision});
  EXPECT_TRUE(readDecisions(db, {.pod = "other"}, 9).empty());
}

TEST_F(StoredRecords, FiringsComeBackOldestFirstAndARetryChangesNothing) {
  const FiringRecord scaled{kMidday,   "local",  "zone",      "a",   "shop", "u", "up",
                            "Kind",    "web",    10,          false, "note", 2,   {9, Bounds{8, 20}},
                            "Succeed", "scaled", kMidday + 1s};
  const FiringRecord skipped{.time = kMidday + 1h, .skipped = true, .result = "Skipped"};
  FiringRecord retry = scaled;
  retry.replicasBefore = 9;
  for (const FiringRecord& record : {skipped, scaled, retry}) saveFiring(db, record);
  EXPECT_EQ(readFirings(db, {}, 9), (std::vector{scaled, skipped}));
  EXPECT_EQ(readFirings(db, {}, 1), std::vector{skipped});
}

TEST_F(StoredRecords, AKillKeepsEveryFieldAndARewriteIsNotAnnouncedOrCountedAgain) {
  const Kill kill{"id",
                  KillKind::SystemdOomd,
                  kMidday,
                  "n",
                  "/cgroup",
                  "uid",
                  "cid",
                  "a",
                  "p",
                  "c",
                  "dd",
                  1,
                  2,
                  Bytes(3),
                  KillScope::Parent,
                  Bytes(4),
                  "/parent",
                  true,
                  {"cgroup", "journal"},
                  "message",
                  {{kMidday - 1ms, Bytes(5)}},
                  {{"/big", "b", "q", "d", Bytes(6)}}};
  saveKill(db, {.kill = {.id = "id", .time = kMidday, .node = "n", .pod = "p"}});
  markAnnounced(db, 1);
  saveKill(db, {.sequence = 1, .kill = kill, .agentId = "agent's"});
  const std::vector<StoredKill> stored = killsAfter(db, {}, 0, 9);
  ASSERT_EQ(stored.size(), 1);
  EXPECT_EQ(json::toText(stored[0].kill), json::toText(kill));
  EXPECT_EQ(stored[0].agentId, "agent's");
  EXPECT_TRUE(unannouncedKills(db, Time()).empty());
  EXPECT_EQ(killTotals(db).size(), 1);
}

TEST_F(StoredRecords, NodeIntervalsKeepTheirLabelsForAsLongAsTheyAreKept) {
  Time since = kMidday;
  for (const char* pool : {"a", "b", "b", "c"}) {
    beginAllocation(db, {.node = "n", .labels = {{"pool", pool}}, .since = since, .until = since + 24h});
    since += 24h;
  }
  EXPECT_EQ(pools(), "abbc");
  EXPECT_EQ(db.number("SELECT count(*) FROM node_labels"), 3);
  prune(db, since, 36h, {});
  EXPECT_EQ(pools(), "bc");
  EXPECT_EQ(db.number("SELECT count(*) FROM node_labels"), 2);
}

void deliver(Archive& archive, Time time, const std::vector<std::string>& cgroups) {
  Delivery delivery{.node = "n", .time = time};
  for (const std::string& path : cgroups) delivery.samples.emplace_back(Names{.cgroup = path}, sampleOf(time, 10s, {}));
  archive.store(delivery);
}

TEST_F(StoredRecords, ASeriesIsLeftOutOfTimesBeforeAndAfterItsOwn) {
  Archive archive(db);
  deliver(archive, kMidday, {"ended"});
  deliver(archive, kMidday + 5h, {"running"});
  const auto seriesAt = [&](Time time) {
    std::string paths;
    for (const Series& series : findSeries(db, {.from = time, .until = time + 1ms})) paths += series.cgroup;
    return paths;
  };
  EXPECT_EQ(seriesAt(kMidday - 2h), "");
  EXPECT_EQ(seriesAt(kMidday), "ended");
  EXPECT_EQ(seriesAt(kMidday + 2h), "");
  EXPECT_EQ(seriesAt(kMidday + 9h), "running");
}

TEST_F(StoredRecords, ASeriesIsFoundAtEachOfItsSamplesThroughLateReportsSealingAndRestarts) {
  int node = 0;
  EXPECT_TRUE(rc::check([&] {
    const std::string prefix = std::to_string(++node);
    std::optional<Archive> archive(std::in_place, db);
    std::vector<std::pair<Time, std::string>> samples;
    for (int report = 0; report < 8; ++report) {
      const Time time = kMidday + 2h * *rc::gen::inRange(0, 9) + 1s * report + 1ms * node;
      const std::string path = prefix + "/" + std::to_string(*rc::gen::inRange(0, 3));
      deliver(*archive, time, {path});
      samples.emplace_back(time, path);
      if (*rc::gen::inRange(0, 4) == 0) archive.emplace(db);
      if (*rc::gen::inRange(0, 8) != 0) continue;
      for (const NodeHour& hour : hoursToSeal(db, kMidday + 99h)) seal(db, hour);
    }
    for (const auto& sample : samples)
      RC_ASSERT(findSeries(db, {.cgroup = sample.second, .from = sample.first, .until = sample.first + 1ms}).size() ==
                1U);
  }));
}

}  // namespace
}  // namespace allot::history
