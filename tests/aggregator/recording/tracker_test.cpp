#include "aggregator/recording/tracker.h"

#include <gtest/gtest.h>

#include "aggregator/store/maintenance/history_file.h"
#include "tests/core/builders.h"
#include "tests/core/scaling/objects.h"

namespace allot::test {
namespace {

constexpr int64_t kGi = 1 << 30;
const std::string kGuaranteed = asking("limits: {cpu: 1, memory: 1Gi}");
const Enforced kAsInSpec{1024, {}, Millicores(1000), Bytes(kGi)};

}  // namespace

TEST(Tracker, NeitherOpensOnOneReportNorFlaps) {
  history::HistoryFile db(":memory:");
  auto tracker = std::make_unique<FindingTracker>(db, true);
  Snapshot snapshot = cluster({pod("a", kGuaranteed)});
  std::string course;
  for (const int percent : {95, 50, 95, 95, 87, 87, 87, 87, 50, 95, -1, 50, 50, 50, 87}) {
    if (percent < 0) {
      tracker = std::make_unique<FindingTracker>(db, true);
      EXPECT_EQ(tracker->open().size(), 1);
      snapshot.time = now();
      continue;
    }
    snapshot.time += 10s;
    observe(snapshot, {container("a", kAsInSpec, kGi / 100 * percent)});
    course += std::to_string(tracker->update(snapshot).size());
  }
  EXPECT_EQ(course, "00011111111100");
  db.transact([&] { EXPECT_EQ(history::closedEpisodes(db, Time::min(), Time::max(), 9).size(), 1); });
}

TEST(Tracker, KeepsAFindingOpenWhileItsCheckIsSkipped) {
  history::HistoryFile db(":memory:");
  FindingTracker tracker(db, true);
  Snapshot withoutHpa = cluster({});
  withoutHpa.putObjects({objects::named("s", Schedule{.target = objects::kWebDeployment})});
  Snapshot withHpa = withoutHpa;
  withHpa.putObjects({objects::webHpa({1, 5})});
  ASSERT_EQ(tracker.update(withHpa).size(), 1);

  withoutHpa.time += 10min;
  objects::setHealth(withoutHpa, Hpa::kKind, Health::State::Failed);
  EXPECT_EQ(tracker.update(withoutHpa).size(), 1);
  EXPECT_EQ(objects::codesOf(tracker.notices()), std::vector<std::string>{"checks-skipped"});

  withoutHpa.time += 10min;
  objects::setHealth(withoutHpa, Hpa::kKind, Health::State::Listed);
  EXPECT_EQ(tracker.update(withoutHpa).size(), 0);
  EXPECT_TRUE(tracker.notices().empty());
}

}  // namespace allot::test
