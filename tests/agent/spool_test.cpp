#include "agent/uplink/spool.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace allot::uplink {

class SpoolTest : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder); }

  static void add(Spool& spool, int second, bool kill = false) {
    spool.add({.node = "n", .time = Time(1s * second), .kills = std::vector<Kill>(kill ? 1 : 0, {.id = "k"})});
  }
  static std::string nextName(Spool& spool, size_t server = 0) {
    return spool.next(server, {}).value_or(Spool::Item{}).name;
  }
  static std::vector<int64_t> drain(Spool& spool) {
    std::vector<int64_t> seconds;
    while (spool.totals().reports > 0) {
      const auto item = spool.next(0, {});
      seconds.push_back(parseReport(item->body).time.time_since_epoch() / 1s);
      spool.acknowledge(0, item->name);
    }
    return seconds;
  }

  const std::string folder = testing::TempDir() + "spool-" + randomId();
};

TEST_F(SpoolTest, SendsKillsThenTheNewestThenTheBacklog) {
  Spool spool(folder, Bytes(1 << 20), 1);
  for (int second = 1; second <= 5; ++second) add(spool, second, second == 3);
  EXPECT_THAT(drain(spool), testing::ElementsAre(3, 5, 1, 2, 4));
}

TEST_F(SpoolTest, AtItsBoundDropsOldMeasurementsBeforeKills) {
  const Bytes threeBlocks(12288);
  Spool spool(folder, threeBlocks, 1);
  for (int second = 1; second <= 9; ++second) add(spool, second, second == 1);
  EXPECT_EQ(spool.totals().dropped, 6);
  Spool reopened(folder, threeBlocks, 1);
  EXPECT_THAT(drain(reopened), testing::ElementsAre(1, 8, 9));
}

TEST_F(SpoolTest, KeepsReportsInMemoryWhenTheDiskFails) {
  Spool spool(folder, Bytes(1 << 20), 1);
  std::filesystem::remove_all(folder);
  add(spool, 1);
  EXPECT_THAT(drain(spool), testing::ElementsAre(1));
}

TEST_F(SpoolTest, AFailingKillLetsEverythingElsePass) {
  Spool spool(folder, Bytes(1 << 20), 1);
  for (int second = 1; second <= 5; ++second) add(spool, second, second <= 2);
  const std::string failing = nextName(spool);
  EXPECT_EQ(spool.recordFailure(0, failing, Refusal::Temporary), Spool::Outcome::Kept);
  spool.acknowledge(0, nextName(spool));
  ASSERT_EQ(nextName(spool), failing);
  EXPECT_EQ(spool.recordFailure(0, failing, Refusal::Temporary), Spool::Outcome::Postponed);
  EXPECT_THAT(drain(spool), testing::ElementsAre(2, 3, 4, 1));
}

TEST_F(SpoolTest, AfterAnOutageNothingIsLostAndKillsGoBeforeTheBacklog) {
  Spool spool(folder, Bytes(1 << 20), 1);
  for (int second = 1; second <= 5; ++second) add(spool, second, second == 3 || second == 4);
  for (int attempt = 0; attempt < 50; ++attempt) {
    EXPECT_EQ(spool.recordFailure(0, nextName(spool), Refusal::Ambiguous), Spool::Outcome::Kept);
  }
  EXPECT_THAT(drain(spool), testing::ElementsAre(3, 4, 5, 1, 2));
}

TEST_F(SpoolTest, RejectsOnlyAReportThatIsItselfToBlame) {
  using enum Refusal;
  struct Case {
    std::string name;
    std::vector<Refusal> refusals;  ///< The server accepts another report before each.
    Spool::Outcome last;
  };
  const std::vector<Case> cases{
      {"a permanent refusal", {Permanent}, Spool::Outcome::Rejected},
      {"one ambiguous refusal", {Ambiguous}, Spool::Outcome::Kept},
      {"three ambiguous refusals", std::vector(3, Ambiguous), Spool::Outcome::Postponed},
      {"four ambiguous refusals", std::vector(4, Ambiguous), Spool::Outcome::Rejected},
      {"ambiguous refusals with a break",
       {Ambiguous, Ambiguous, Ambiguous, Temporary, Ambiguous},
       Spool::Outcome::Postponed},
      {"any number of temporary failures", std::vector(100, Temporary), Spool::Outcome::Postponed},
  };
  for (const Case& test : cases) {
    SCOPED_TRACE(test.name);
    Spool spool(folder + "/" + randomId(), Bytes(1 << 20), 1);
    add(spool, 1, true);
    const std::string kill = nextName(spool);
    Spool::Outcome outcome = Spool::Outcome::Kept;
    for (const Refusal refusal : test.refusals) {
      spool.acknowledge(0, "another report");
      outcome = spool.recordFailure(0, kill, refusal);
    }
    EXPECT_EQ(outcome, test.last);
    EXPECT_EQ(spool.totals().reports, test.last == Spool::Outcome::Rejected ? 0U : 1U);
  }
}

TEST_F(SpoolTest, OneServersFailuresDontChangeTheOrderForAnother) {
  Spool spool(folder, Bytes(1 << 20), 2);
  add(spool, 1, true);
  add(spool, 2);
  const std::string kill = nextName(spool);
  spool.recordFailure(0, kill, Refusal::Permanent);
  EXPECT_NE(nextName(spool), kill);
  EXPECT_EQ(nextName(spool, 1), kill);
}

}  // namespace allot::uplink
