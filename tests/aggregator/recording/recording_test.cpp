#include <gtest/gtest.h>

#include "aggregator/recording/allocations.h"
#include "aggregator/recording/kills.h"
#include "aggregator/recording/past_objects.h"
#include "aggregator/recording/samples.h"
#include "aggregator/recording/specs.h"
#include "aggregator/recording/status_kills.h"
#include "aggregator/recording/tracker.h"
#include "aggregator/store/maintenance/history_file.h"
#include "aggregator/store/reader/stored_history.h"
#include "aggregator/store/records/allocations.h"
#include "aggregator/store/records/kills.h"
#include "core/history/usage.h"
#include "tests/core/builders.h"

namespace allot::test {
namespace {

class Recording : public testing::Test {
 protected:
  /// Makes every insert into `table` fail, as on a full disk.
  void refuseWrites(std::string_view table) {
    db.script(fmt::format("CREATE TRIGGER refusal BEFORE INSERT ON {} BEGIN SELECT raise(ABORT, 'full'); END", table));
  }
  void allowWrites() { db.script("DROP TRIGGER refusal"); }

  history::HistoryFile db{":memory:"};
};

TEST_F(Recording, KillsThatCantBeWrittenWaitOnlyUpToALimit) {
  Caches caches(Origin::Cluster);
  StatusKillRecorder recorder(caches, db, 24h, 3);
  refuseWrites("kills");
  for (int i = 0; i < 5; ++i)
    EXPECT_THROW(
        recorder.record({pod(fmt::format("p{}", i), asking(""), "reason: Evicted, containerStatuses: [{name: c}]")},
                        now()),
        Error);
  allowWrites();
  recorder.record({}, now());
  std::string pods;
  for (const auto& stored : history::killsAfter(db, {}, 0, 9)) pods += stored.kill.pod;
  EXPECT_EQ(pods, "p2p3p4");
}

TEST_F(Recording, FindingsThatCantBeWrittenWaitOnlyUpToALimitAndNoneStaysOpen) {
  FindingTracker tracker(db, true, 3);
  Time time = now() - 1h;
  const auto findOnly = [&](const std::string& name) {
    Snapshot snapshot = cluster({pod(name, asking("requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 1, memory: 1Gi}"))});
    for (int report = 0; report < 2; ++report) {
      snapshot.time = time += 1min;
      observe(snapshot, {container(name, {1024, {}, Millicores(1000), Bytes(1 << 30)}, 1020 << 20)});
      tracker.update(snapshot);
    }
    ASSERT_EQ(tracker.open().size(), 1);
  };
  findOnly("saved");
  refuseWrites("findings");
  for (int i = 0; i < 5; ++i) findOnly(fmt::format("p{}", i));
  allowWrites();
  findOnly("last");
  std::vector<std::string> closed;
  for (const auto& episode : history::closedEpisodes(db, {}, 99))
    closed.push_back(episode.finding.subject.object.substr(std::string_view("Pod/default/").size()));
  EXPECT_EQ(closed, (std::vector<std::string>{"p4", "p3", "p2", "saved"}));
  EXPECT_EQ(history::openEpisodes(db).size(), 1);
}

TEST_F(Recording, ObjectsThatComeAndGoWhileNothingCanBeWrittenDontPileUp) {
  SpecRecorder recorder(db, Origin::Cluster);
  recorder.note("pods", {"Pod", "changed", "first"});
  recorder.flush();
  refuseWrites("specs");
  for (int i = 0; i < 50; ++i) {
    recorder.note("pods", {"Pod", "changed", std::to_string(i)});
    recorder.note("pods", {"Pod", std::to_string(i), "brief"});
    recorder.gone("pods", std::to_string(i));
    EXPECT_THROW(recorder.flush(), Error);
  }
  EXPECT_EQ(recorder.waiting(), 1);
  allowWrites();
  recorder.flush();
  std::string texts;
  history::readSpecsAt(db, now(), [&](const history::StoredSpec& spec) { texts += spec.text(); });
  EXPECT_EQ(texts, "49");
}

TEST_F(Recording, EachPastMomentOfALargeClusterHasItsOwnObjectsAndSharesTheUnchangedOnes) {
  constexpr int kPods = 4500;
  const Time first = now() - 1h, second = first + 1min;
  const auto store = [&](int number, std::string_view node, Time time) {
    const std::string text = fmt::format(
        R"({{"metadata":{{"name":"p{}"}},"spec":{{"nodeName":"{}","containers":[{{"name":"c"}}]}}}})", number, node);
    history::endSpec(db, "/pods", number, time);
    history::beginSpec(db, {"/pods", number}, "Pod", text, time);
  };
  db.transact([&] {
    for (int i = 0; i < kPods; ++i) store(i, "old", first);
    store(7, "new", second);
  });
  PastObjects objects;
  const Snapshot before = objects.at(db, first, Origin::Cluster), after = objects.at(db, second, Origin::Cluster);
  EXPECT_EQ(before.podsOn("old").size(), kPods);
  EXPECT_EQ(after.podsOn("old").size(), kPods - 1);
  EXPECT_EQ(after.pod("default", "p7")->node, "new");
  EXPECT_EQ(after.pod("default", "p8"), before.pod("default", "p8"));
}

TEST_F(Recording, NewLabelsBeginANewIntervalOfANodeWithoutAHoleAlsoAcrossARestart) {
  Snapshot snapshot = cluster({});
  const Time start = snapshot.time;
  const auto recordWith = [&](AllocationRecorder& recorder, const char* pool) {
    auto node = std::make_shared<Node>(*snapshot.node("n"));
    node->labels = {{"pool", pool}};
    snapshot.setNodes({{"n", node}});
    recorder.record(snapshot);
    snapshot.time += 1h;
  };
  AllocationRecorder first(db), restarted(db);
  recordWith(first, "a");
  recordWith(first, "b");
  recordWith(restarted, "c");
  std::vector<std::pair<std::string, Time>> ends;
  history::readAllocations(
      db, {.ofNodes = true, .until = Time::max(), .content = history::AllocationFilter::Content::Labels},
      [&](const auto& interval) { ends.emplace_back(interval.labels.at("pool"), interval.until); });
  EXPECT_EQ(ends, (decltype(ends){{"a", start + 1h}, {"b", start + 2h}, {"c", Time::max()}}));
}

/// Node n has one pod, whose agent last reported at `start`.
class MetricsFallback : public Recording {
 protected:
  MetricsFallback() { observe(snapshot, {}); }

  void pollMetrics(history::Archive& archive, Duration after) {
    snapshot.time = start + after;
    const Usage usage{.cpu = Millicores(100)};
    snapshot.metrics = std::make_shared<ClusterMetrics>(
        ClusterMetrics{snapshot.time, {{"n", usage}}, {{"default/p", {{"c", usage}}}}});
    recordClusterMetrics(archive, snapshot);
  }
  Duration measured() {
    return history::readUsage(history::StoredHistory(db), {start - 1h, start + 1h})["default"].measured;
  }

  Snapshot snapshot = cluster({pod("p", asking(""))});
  const Time start = snapshot.time;
};

TEST_F(MetricsFallback, BeginsOnceAnAgentHasBeenSilentForSixIntervals) {
  const struct {
    const char* name;
    Duration aggregatorStarted, polled;
    bool stored;
  } cases[] = {
      {"the agent reports", -1h, 5s, false},
      {"the agent is late", -1h, 45s, false},
      {"it was the aggregator that was down", 10min, 10min + 15s, false},
      {"the agent is gone", -1h, 75s, true},
      {"the agent stays away after a restart", 10min, 12min, true},
  };
  for (const auto& test : cases) {
    history::Archive archive(db, start + test.aggregatorStarted);
    const Duration before = measured();
    pollMetrics(archive, test.polled);
    EXPECT_EQ(measured() > before, test.stored) << test.name;
  }
}

TEST_F(MetricsFallback, AndABacklogOfTheSameTimeAreNotAddedUp) {
  history::Archive archive(db, start - 1h);
  for (Duration at = 15s; at <= 5min; at += 15s) pollMetrics(archive, at);
  EXPECT_EQ(measured(), 4min);
  for (Duration at = 10s; at <= 6min; at += 10s) {
    const history::Slice sample = history::sampleOf(start + at, 10s, {.cpu = Millicores(100)});
    const history::Names pod{.level = history::Level::Pod, .cgroup = "/p", .ns = "default", .pod = "p"};
    EXPECT_TRUE(
        archive.store({"n", "spool", at / 10s, start + at, 0s, {{{history::Level::Node}, sample}, {pod, sample}}}));
  }
  EXPECT_EQ(measured(), 6min);
}

TEST_F(Recording, AnEvictionsCauseComesFromThePodAndNotFromItsMessage) {
  const std::string limited = asking("limits: {ephemeral-storage: 1Mi}");
  const std::string pressure = ", conditions: [{type: DisruptionTarget, reason: TerminationByKubelet}]";
  const struct {
    const char* name;
    std::string spec, status;
    KillScope scope;
  } cases[] = {
      {"container-limit", limited, "message: reworded", KillScope::Own},
      {"volume-limit", asking("") + ", volumes: [{emptyDir: {sizeLimit: 1Mi}}]", "message: reworded", KillScope::Own},
      {"node-pressure", limited, "message: exceeds its limit" + pressure, KillScope::Node},
      {"no-limit-to-exceed", asking("limits: {memory: 1Mi}"), "message: exceeds its limit", KillScope::Node},
  };
  for (const auto& test : cases) {
    recordStatusKills(db, *pod(test.name, test.spec, "reason: Evicted, containerStatuses: [{name: c}], " + test.status),
                      false, Time::min(), now());
    EXPECT_EQ(history::killsOfPod(db, test.name).at(0).kill.scope, test.scope) << test.name;
  }
}

}  // namespace
}  // namespace allot::test
