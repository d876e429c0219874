#include "aggregator/store/maintenance/migrations.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <set>

#include "aggregator/store/maintenance/history_file.h"
#include "aggregator/store/maintenance/schema.h"
#include "aggregator/store/records/allocations.h"
#include "aggregator/store/records/decisions.h"
#include "aggregator/store/records/findings.h"
#include "aggregator/store/records/firings.h"
#include "aggregator/store/records/kills.h"
#include "aggregator/store/records/specs.h"
#include "aggregator/store/series/find_series.h"
#include "aggregator/store/series/journal.h"
#include "aggregator/store/series/outbox.h"
#include "aggregator/store/series/series.h"
#include "shared/base/error.h"
#include "tests/aggregator/store/scratch_folder.h"

namespace allot::history {
namespace {

const Time kNoon = *parseTime("2026-03-01T12:00:00Z");

/// A file as release 0.1.0 made it.
class FromFormat2 : public testing::Test {
 protected:
  FromFormat2() {
    replaceFile(path, "", Durability::Cached);
    old.emplace(path, Database::ReadWrite{});
    old->script("PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL");
    old->script("PRAGMA journal_mode = WAL; PRAGMA secure_delete = OFF");
    old->transact([&] {
      for (const char* step : {kFormat1, kFormat2, kRestOfFormat2}) old->script(step);
      old->script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = 2", kApplicationId));
    });
  }

  /// The old connection leaves its write-ahead log behind, as after a crash.
  Database& migrated() {
    old.reset();
    return file.emplace(path);
  }

  std::set<std::string> filesThatHold(std::string_view bytes) const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
      if (contains(readFile(entry.path()), bytes)) names.insert(entry.path().filename());
    }
    return names;
  }

  test::ScratchFolder folder;
  const std::string path = folder.path() + "/h.db";
  std::optional<Database> old;
  std::optional<HistoryFile> file;
};

std::string podWith(std::string_view image, std::string_view argument) {
  return fmt::format(R"({{"metadata":{{"name":"p"}},"spec":{{"containers":[{{"image":"{}","args":["{}"]}}]}}}})", image,
                     argument);
}

TEST_F(FromFormat2, ArgumentsSurviveOnlyInTheCopyForRollingBack) {
  const std::string present = podWith("acme/svc-payments", "--password=hunter2");
  const std::string expired = podWith("acme/svc-payments", "--password=expired" + std::string(40, 'x'));
  const std::string volcano = podWith("volcanosh/vc-scheduler:v1", "--scheduler-name=batch");
  old->transact([&] {
    beginSpec(*old, {"pods", 1}, "Pod", present, kNoon);
    beginSpec(*old, {"pods", 2}, "Pod", volcano, kNoon);
    for (int64_t key = 3; key < 500; ++key) beginSpec(*old, {"pods", key}, "Pod", expired, kNoon);
  });
  old->script("PRAGMA wal_checkpoint; DELETE FROM specs WHERE key > 2");
  ASSERT_TRUE(filesThatHold(compressSpec(expired)).contains("h.db"));
  ASSERT_TRUE(filesThatHold(compressSpec(present)).contains("h.db-wal"));

  std::vector<std::string> objects;
  readSpecsAt(migrated(), kNoon, [&](const StoredSpec& spec) { objects.push_back(spec.text()); });
  EXPECT_EQ(objects,
            (std::vector<std::string>{
                R"({"metadata":{"name":"p"},"spec":{"containers":[{"image":"acme/svc-payments"}]}})", volcano}));
  for (const std::string& secret : {present, expired})
    EXPECT_EQ(filesThatHold(compressSpec(secret)), std::set<std::string>{"h.db.format-2"});
}

TEST_F(FromFormat2, AFailureLeavesTheOldFileAndNothingElse) {
  old->script("INSERT INTO findings VALUES ('key', 1, NULL, 'not JSON')");
  EXPECT_THROW(migrated(), Error);
  EXPECT_EQ(filesThatHold(""), std::set<std::string>{"h.db"});
  Database after(path, Database::ReadOnly{});
  EXPECT_EQ(after.format(), 2);
  EXPECT_EQ(after.number("SELECT count(*) FROM findings"), 1);
}

TEST_F(FromFormat2, TheNewFileIsLocked) {
  migrated();
  EXPECT_THROW(HistoryFile{path}, Error);
}

TEST_F(FromFormat2, DecisionsKeepTheirFieldsAndGetTheCodeUnknown) {
  old->run("INSERT INTO decisions VALUES ('u', 'waiting', ?, 'a', 'p', 'pools', ?)", kNoon,
           R"({"podCreated":"2026-03-01T11:59:59.999Z","subset":"fixed","node":null,"message":"no room",)"
           R"("reasons":{"Insufficient cpu":3}})");
  const PodDecision expected{
      kNoon,      "waiting", "a", "p",       "u",
      "pools",    "fixed",   "",  "no room", {{Reason(reason::kUnknown, "", "Insufficient cpu"), 3}},
      kNoon - 1ms};
  EXPECT_EQ(readDecisions(migrated(), {}, 9), std::vector{expected});
}

TEST_F(FromFormat2, FiringsKeepTheirFields) {
  old->run(
      "INSERT INTO firings VALUES ('a', 'shop', 'u', 'up', ?, 'Succeed', ?)", kNoon,
      R"({"localTime":"2026-03-01 13:00:00 CET","timeZone":"Europe/Berlin","target":"HorizontalPodAutoscaler/web",)"
      R"("targetSize":10,"skipped":false,"reason":null,"replicasBefore":2,"replicas":10,"hpa":{"max":20,"min":10},)"
      R"("message":"scaled","recorded":"2026-03-01T12:00:00.123Z"})");
  const FiringRecord expected{.time = kNoon,
                              .localTime = "2026-03-01 13:00:00 CET",
                              .timeZone = "Europe/Berlin",
                              .ns = "a",
                              .name = "shop",
                              .uid = "u",
                              .job = "up",
                              .targetKind = "HorizontalPodAutoscaler",
                              .targetName = "web",
                              .targetSize = 10,
                              .replicasBefore = 2,
                              .after = {10, Bounds{10, 20}},
                              .result = "Succeed",
                              .message = "scaled",
                              .recorded = kNoon + 123ms};
  EXPECT_EQ(readFirings(migrated(), {}, 9), std::vector{expected});
}

TEST_F(FromFormat2, FindingsKeepTheirEvidence) {
  old->run("INSERT INTO findings VALUES ('key', ?, NULL, ?)", kNoon,
           R"({"type":"t","severity":"critical","object":"Node/n","node":"n","namespace":null,"container":null,)"
           R"("message":"m","advice":"a","evidence":{"limit":null,"pods":["a/p"],"share":0.25}})");
  const Episode episode = openEpisodes(migrated()).at(0);
  EXPECT_EQ(episode.opened, kNoon);
  EXPECT_EQ(episode.finding.severity, Severity::Critical);
  EXPECT_EQ(episode.finding.subject.node, "n");
  EXPECT_EQ(episode.finding.evidence,
            (ByName<EvidenceValue>{
                {"limit", std::optional<Amount>()}, {"pods", std::vector<std::string>{"a/p"}}, {"share", 0.25}}));
}

TEST_F(FromFormat2, KillsKeepTheirMemoryAndTheirCounterNeverFalls) {
  for (const int64_t sequence : {7, 41}) {
    old->run(
        "INSERT INTO kills VALUES (?1, 'n', ?1, NULL, ?2, 'oom-kill', 'limit', 'a', 'p', 'c', 'u', 1, ?3)", sequence,
        kNoon,
        R"({"scope":"parent","limit":4096,"inferred":true,"sources":["cgroup"],)"
        R"("memory":[{"time":"2026-03-01T11:59:59.500Z","used":5}],"largest":[{"cgroup":"/x","pod":null,"used":6}]})");
  }
  old->script("DELETE FROM kills WHERE sequence = 41");
  Database& db = migrated();
  saveKill(db, {.kill = {.id = "new", .time = kNoon, .node = "n"}});
  const std::vector<StoredKill> kills = killsAfter(db, {}, 0, 9);
  ASSERT_EQ(kills.size(), 2);
  EXPECT_EQ(std::pair(kills[0].sequence, kills[1].sequence), (std::pair<int64_t, int64_t>(7, 42)));
  const Kill& kill = kills[0].kill;
  EXPECT_EQ(std::tuple(kill.scope, kill.limit, kill.inferred), std::tuple(KillScope::Parent, Bytes(4096), true));
  EXPECT_EQ(std::pair(kill.memory.at(0).time, kill.memory.at(0).used), std::pair(kNoon - 500ms, Bytes(5)));
  EXPECT_EQ(kill.largest.at(0).cgroup, "/x");
  EXPECT_TRUE(unannouncedKills(db, Time()).empty());
}

TEST_F(FromFormat2, NodeIntervalsGetTheLabelsOfTheirTime) {
  for (const auto& [pool, since] : {std::pair("old", kNoon), {"new", kNoon + 1h}}) {
    beginSpec(*old, {"nodes", 1}, "Node",
              fmt::format(R"({{"metadata":{{"name":"n","labels":{{"pool":"{}"}}}}}})", pool), since);
    old->run("INSERT INTO promises VALUES (NULL, 'n', '', '', '', '', '{}', '{}', ?, ?)", since + 1s, since + 1h);
  }
  std::vector<std::string> pools;
  readAllocations(migrated(), {.ofNodes = true, .until = Time::max(), .content = AllocationFilter::Content::Labels},
                  [&](const AllocationInterval& interval) { pools.push_back(interval.labels.at("pool")); });
  EXPECT_EQ(pools, (std::vector<std::string>{"old", "new"}));
}

TEST_F(FromFormat2, TheRangeOfASeriesTakesInItsUnsealedSamples) {
  old->run("INSERT INTO series VALUES (5, ?, 0, 3, 0, 0, '', '', '', '', '', '', '', '', ?2, ?2, ?2)",
           nodeId(*old, "n"), kNoon);
  FrameWriter frame(0s);
  frame.add(5, sampleOf(kNoon, 10s, {}));
  old->run("INSERT INTO journal VALUES (? << 42 | ?, ?)", nodeId(*old, "n"), kNoon + 5h, Blob{frame.bytes()});
  old->run("INSERT INTO outbox VALUES (1, 0, 0, ?)", Blob{frame.bytes()});
  Database& db = migrated();
  EXPECT_EQ(findSeries(db, {.from = kNoon + 5h}).size(), 1);
  EXPECT_EQ(findSeries(db, {.from = kNoon + 5h + 1ms}).size(), 0);
  EXPECT_EQ(queuedFrames(db, 1).at(0).bytes, frame.bytes());
}

}  // namespace
}  // namespace allot::history
