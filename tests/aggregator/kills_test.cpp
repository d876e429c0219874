#include "aggregator/recording/kills.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

#include "aggregator/store/maintenance/history_file.h"
#include "aggregator/store/maintenance/retention.h"
#include "aggregator/store/records/kills.h"
#include "aggregator/store/series/series.h"
#include "tests/core/builders.h"

namespace allot::test {
namespace {

const Time kNewYear = *parseTime("2026-01-01");

PodPtr afterRound(int round, int exitCode = 137) {
  return pod("p", asking("limits: {memory: 64Mi}"),
             fmt::format("containerStatuses: [{{name: c, lastState: {{terminated: {{reason: OOMKilled, exitCode: {}, "
                         "containerID: 'cri://id{}', finishedAt: '{}'}}}}}}]",
                         exitCode, round, formatTime(kNewYear + 1min * round)));
}

}  // namespace

TEST(Kills, EachRoundIsOneRecordInAnyOrderAndHoweverOftenItIsTold) {
  EXPECT_TRUE(rc::check([] {
    history::HistoryFile db(":memory:");
    const bool agentKnowsContainer = *rc::gen::arbitrary<bool>();
    std::set<int> rounds, fromAgent;
    std::vector<history::StoredKill> kills;
    db.transact([&] {
      for (int told = *rc::gen::inRange(0, 30); told > 0; --told) {
        const int round = *rounds.insert(*rc::gen::inRange(0, 5)).first;
        if (*rc::gen::arbitrary<bool>()) {
          recordStatusKills(db, *afterRound(round), true, Time::min(), now());
          continue;
        }
        fromAgent.insert(round);
        recordAgentKill(db, cluster({afterRound(round)}),
                        {.id = std::to_string(round),
                         .time = kNewYear + 1min * round - 300ms,
                         .node = "n",
                         .podUid = "p",
                         .containerId = agentKnowsContainer ? fmt::format("id{}", round) : "",
                         .process = "dd"});
      }
      kills = history::killsAfter(db, {.pod = "p", .container = "c"}, 0, 99);
    });
    RC_ASSERT(kills.size() == rounds.size());
    RC_ASSERT(std::ranges::count_if(kills, [](const auto& stored) { return stored.kill.process == "dd"; }) ==
              std::ssize(fromAgent));
  }));
}

TEST(Kills, ASiblingThatTheRuntimeMarksIsNoVictim) {
  history::HistoryFile db(":memory:");
  db.transact([&] {
    recordStatusKills(db, *afterRound(1, 0), true, Time::min(), now());
    EXPECT_EQ(history::lastKillSequence(db), 0);
  });
}

TEST(KillTotals, OutliveTheKillsOfANodeThatIsStillKnownAndAreBounded) {
  history::HistoryFile db(":memory:");
  const Time present = kNewYear + 24h * 40;
  db.transact([&] {
    history::openSeries(db, history::nodeId(db, "n"), {history::Level::Node}, present);
    recordStatusKills(db, *afterRound(0), false, Time::min(), present);
    for (int64_t i = 0; i < history::kMaxKillTotals + 4; ++i)
      history::saveKill(db, {.kill = {.id = "k", .time = kNewYear, .node = std::to_string(i)}});
    EXPECT_EQ(std::ssize(history::killTotals(db)), history::kMaxKillTotals + 1);
  });
  history::prune(db, present, 24h * 30, {});
  db.transact([&] {
    EXPECT_TRUE(history::killsAfter(db, {}, 0, 9).empty());
    ByName<int64_t> left;
    for (const auto& total : history::killTotals(db)) left[total.node] = total.count;
    EXPECT_EQ(left, (ByName<int64_t>{{"n", 1}, {"(other)", 5}}));
  });
}

}  // namespace allot::test
