#include <gmock/gmock.h>

#include "aggregator/recording/tracker.h"
#include "aggregator/store/maintenance/history_file.h"
#include "core/findings/expected.h"
#include "core/findings/victims.h"
#include "tests/core/builders.h"

namespace allot::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr int64_t kGi = 1 << 30;
const std::string kGuaranteed = asking("limits: {cpu: 1, memory: 1Gi}");
const Enforced kAsPromised{1024, {}, Millicores(1000), Bytes(kGi)};

std::vector<std::string> typesIn(const Snapshot& snapshot) {
  std::vector<std::string> types;
  for (const Finding& finding : findAll({snapshot, {}, {}}))
    types.push_back(finding.type + " " + std::string(nameOf(finding.severity)));
  return types;
}

}  // namespace

TEST(Findings, OvercommitStartsAboveCapacity) {
  EXPECT_THAT(typesIn(cluster({pod("a", asking("limits: {cpu: 4, memory: 8Gi}"))})), IsEmpty());
  EXPECT_THAT(typesIn(cluster({pod("a", asking("limits: {cpu: 4001m, memory: 8193Mi}"))})),
              ElementsAre("cpu-overcommit info", "memory-overcommit warning"));
}

TEST(Findings, KernelAndKubeletChooseDifferently) {
  Snapshot snapshot = cluster({pod("best-effort", asking("") + ", priority: 100"), pod("guaranteed", kGuaranteed),
                               pod("over", asking("requests: {memory: 2Gi}"))});
  observe(snapshot,
          {container("best-effort", {}, kGi), container("guaranteed", {}, kGi), container("over", {}, 5 * kGi / 2)});
  const Victims victims = firstVictims(snapshot, "n", Amount(8 * kGi));
  EXPECT_THAT(victims.kernel, ElementsAre("default/best-effort", "default/over", "default/guaranteed"));
  EXPECT_THAT(victims.kubelet, ElementsAre("default/over", "default/best-effort", "default/guaranteed"));
}

TEST(Findings, FullButIdleNeedsAFreshReport) {
  Snapshot snapshot = cluster({pod("a", asking("limits: {cpu: 3800m, memory: 1Gi}"))});
  observe(snapshot, {}, {.cpu = Millicores(3000)});
  EXPECT_THAT(typesIn(snapshot), IsEmpty());
  observe(snapshot, {}, {.cpu = Millicores(100)});
  EXPECT_THAT(typesIn(snapshot), ElementsAre("full-but-idle warning"));
  snapshot.time += 1min;
  EXPECT_THAT(typesIn(snapshot), ElementsAre("agent-silent warning"));
}

TEST(Drift, AcceptsBothWeightConversions) {
  EXPECT_EQ(sharesFor(Millicores(200)), 204);
  EXPECT_THAT(weightsFor(2), ElementsAre(1, 1));
  EXPECT_THAT(weightsFor(1024), ElementsAre(39, 100));
  EXPECT_THAT(weightsFor(262144), ElementsAre(10000, 10000));
  Snapshot snapshot = cluster({pod("a", kGuaranteed)});
  for (const auto& [weight, drifts] : {std::pair(39, 0U), {100, 0}, {70, 1}}) {
    observe(snapshot, {container("a", {{}, weight, Millicores(1000), Bytes(kGi)})});
    EXPECT_EQ(typesIn(snapshot).size(), drifts) << weight;
  }
}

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
    observe(snapshot, {container("a", kAsPromised, kGi / 100 * percent)});
    course += std::to_string(tracker->update(snapshot).size());
  }
  EXPECT_EQ(course, "00011111111100");
  db.transact([&] { EXPECT_EQ(history::closedEpisodes(db, Time::min(), Time::max(), 9).size(), 1); });
}

}  // namespace allot::test
