#include "aggregator/recording/tracker.h"

#include <gtest/gtest.h>

#include "aggregator/cluster/kinds/kinds.h"
#include "aggregator/store/maintenance/history_file.h"
#include "tests/core/builders.h"
#include "tests/core/scaling/objects.h"

namespace allot::test {
namespace {

constexpr int64_t kGi = 1 << 30;
const std::string kGuaranteed = asking("limits: {cpu: 1, memory: 1Gi}");
const Enforced kAsInSpec{1024, {}, Millicores(1000), Bytes(kGi)};

const std::string kUnlimited = asking("requests: {cpu: 1, memory: 1Gi}");

ObjectPtr cronJobWith(const std::string& containers) {
  const std::string yaml = fmt::format(
      "{{metadata: {{name: task}}, spec: {{jobTemplate: {{spec: {{template: {{spec: {{{}}}}}}}}}}}}}", containers);
  return fromYaml(yaml, [](const json::Value& object) { return readObject(object, "CronJob"); });
}

PodPtr runOfCronJob(const std::string& containers) {
  auto run = std::make_shared<Pod>(*pod("task-1-x", containers));
  run->owner = {"CronJob", "task"};
  return run;
}

size_t openAfter(FindingTracker& tracker, const Snapshot& snapshot) {
  tracker.update(snapshot);
  return tracker.open().size();
}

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
    course += std::to_string(openAfter(*tracker, snapshot));
  }
  EXPECT_EQ(course, "00011111111100");
  db.transact([&] { EXPECT_EQ(history::closedEpisodes(db, {}, 9).size(), 1); });
}

TEST(Tracker, KeepsAFindingOpenWhileItsCheckIsSkipped) {
  history::HistoryFile db(":memory:");
  FindingTracker tracker(db, true);
  Snapshot withoutHpa = cluster({});
  withoutHpa.putObjects({objects::named("s", Schedule{.target = objects::kWebDeployment})});
  Snapshot withHpa = withoutHpa;
  withHpa.putObjects({objects::webHpa({1, 5})});
  ASSERT_EQ(openAfter(tracker, withHpa), 1);

  withoutHpa.time += 10min;
  objects::setHealth(withoutHpa, Hpa::kKind, Health::State::Failed);
  EXPECT_EQ(openAfter(tracker, withoutHpa), 1);
  EXPECT_EQ(objects::codesOf(tracker.notices()), std::vector<std::string>{"checks-skipped"});

  withoutHpa.time += 10min;
  objects::setHealth(withoutHpa, Hpa::kKind, Health::State::Listed);
  EXPECT_EQ(openAfter(tracker, withoutHpa), 0);
  EXPECT_TRUE(tracker.notices().empty());
}

TEST(Tracker, AFindingAboutACronJobLastsFromRunToRunUntilItIsFixedOrDeleted) {
  const struct {
    std::string name;
    std::vector<ObjectPtr> objects;
    std::vector<PodPtr> pods;
  } endings[] = {{"it is deleted"},
                 {"its template gets limits", {cronJobWith(kGuaranteed)}},
                 {"a LimitRange gives its pods limits", {cronJobWith(kUnlimited)}, {runOfCronJob(kGuaranteed)}}};
  for (const auto& ending : endings) {
    history::HistoryFile db(":memory:");
    std::optional<FindingTracker> tracker(std::in_place, db, true);
    Time time = now();
    const auto openWith = [&](const std::vector<ObjectPtr>& objects, const std::vector<PodPtr>& pods) {
      Snapshot snapshot = cluster(pods);
      snapshot.time = time += 10min;
      snapshot.putObjects(objects);
      return openAfter(*tracker, snapshot);
    };
    for (int run = 0; run < 3; ++run) {
      EXPECT_EQ(openWith({cronJobWith(kUnlimited)}, {runOfCronJob(kUnlimited)}), 1);
      if (run == 1) tracker.emplace(db, true);
      EXPECT_EQ(openWith({cronJobWith(kUnlimited)}, {}), 1);
    }
    EXPECT_EQ(openWith(ending.objects, ending.pods), 0) << ending.name;
    EXPECT_EQ(history::closedEpisodes(db, {}, 9).size(), 1) << ending.name;
  }
}

TEST(Tracker, RunsTheChecksOnceForASnapshot) {
  history::HistoryFile db(":memory:");
  FindingTracker tracker(db, true);
  const auto changing = std::make_shared<Pod>(*pod("a", kGuaranteed));
  Snapshot snapshot = cluster({changing});
  EXPECT_EQ(openAfter(tracker, snapshot), 0);
  // No snapshot changes like this. It shows whether the checks look again.
  changing->effective = pod("a", kUnlimited)->effective;
  EXPECT_EQ(openAfter(tracker, snapshot), 0);
  snapshot.setPods({changing});
  EXPECT_EQ(openAfter(tracker, snapshot), 1);
}

}  // namespace allot::test
