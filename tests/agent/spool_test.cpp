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

}  // namespace allot::uplink
