#include "aggregator/store/records/packing.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "aggregator/store/maintenance/believed_time.h"
#include "aggregator/store/maintenance/history_file.h"
#include "aggregator/store/maintenance/retention.h"
#include "aggregator/store/reader/stored_history.h"
#include "aggregator/store/records/allocations.h"
#include "aggregator/store/records/findings.h"
#include "aggregator/store/records/kills.h"
#include "aggregator/store/records/specs.h"
#include "aggregator/store/series/archive.h"
#include "aggregator/store/series/find_series.h"
#include "aggregator/store/series/journal.h"
#include "aggregator/store/series/observations.h"
#include "aggregator/store/series/outbox.h"
#include "core/history/points.h"
#include "core/history/usage.h"
#include "core/history/usage_history.h"
#include "shared/base/cancellation.h"
#include "shared/json/writer.h"

namespace allot::history {
namespace {

/// The pods run across midnight, and so across the edges of all the tiers' steps.
const Time kEvening = *parseTime("2026-03-01T23:00:00Z");
const Time kNight = kEvening + 2h, kMorning = kEvening + 9h;

struct ShortPod {
  std::string node, ns, owner, name, cgroup;
  Time since, until;
};

std::vector<ShortPod> shortPods() {
  std::mt19937 random(1);
  std::vector<ShortPod> pods;
  for (int i = 0; i < 60; ++i) {
    const std::string owner = fmt::format("task{}", i % 3);
    const Time since = kEvening + 118s * i + Duration(random() % 1000);
    pods.push_back({i % 2 == 0 ? "n" : "m", i % 5 == 0 ? "a" : "b", owner, fmt::format("{}-{}-x", owner, i),
                    fmt::format("/pod{}/main", i), since, since + 1s * (20 + random() % 400)});
  }
  return pods;
}

void sealEverything(Database& db) {
  db.transact([&] {
    for (const NodeHour& hour : hoursToSeal(db, kMorning)) seal(db, hour);
  });
}

void reportPods(Archive& archive, const std::string& node, Time time, const std::vector<ShortPod>& pods) {
  std::minstd_rand random(time.time_since_epoch() / 1s);
  const auto sample = [&] {
    const Millicores cpu(static_cast<int64_t>(random() % 900));
    const Bytes memory(static_cast<int64_t>(random() % 9000) * 4096);
    return sampleOf(time, 20s, {cpu, cpu + Millicores(7), memory, memory + Bytes(4096)});
  };
  Delivery delivery{.node = node, .time = time, .samples = {{{Level::Node}, sample()}}};
  delivery.samples[0].second.set(Column::Interval, 20'000);
  for (const ShortPod& pod : pods) {
    if (pod.node != node || time < pod.since || time >= pod.until) continue;
    const std::string_view path = pod.cgroup;
    Names names{Level::Pod, CgroupKind::Pod, false,    path.substr(0, path.rfind('/')), pod.name, "", pod.ns, pod.name,
                "",         "CronJob",       pod.owner};
    delivery.samples.emplace_back(names, sample());
    names.level = Level::Container;
    names.kind = CgroupKind::Container;
    names.cgroup = path;
    names.container = "main";
    delivery.samples.emplace_back(names, sample());
  }
  archive.store(delivery);
}

void recordShortPods(Database& db) {
  const std::vector<ShortPod> pods = shortPods();
  Archive archive(db);
  for (Time time = kEvening; time < kNight + 10min; time += 20s) {
    for (const char* node : {"n", "m"}) reportPods(archive, node, time, pods);
  }
  sealEverything(db);
  db.transact([&] {
    for (const ShortPod& pod : pods) {
      const ResourceSummary summary{{"cpu", {.requested = Amount(std::ssize(pod.name) * 10)}}};
      const Labels labels{{"team", pod.owner}, {"run", pod.name}};
      beginAllocation(db, {pod.node,
                           pod.ns,
                           pod.name,
                           "CronJob",
                           pod.owner,
                           labels,
                           {{"", summary}, {"main", summary}},
                           pod.since,
                           pod.until});
      beginAllocation(db, {pod.node, "", "", "", "", labels, {{"", summary}}, pod.since, pod.since + 90s});
      const int64_t key = pod.since.time_since_epoch().count();
      beginSpec(db, {"/pods", key}, "Pod", fmt::format(R"({{"metadata":{{"name":"{}"}}}})", pod.name), pod.since);
      endSpec(db, "/pods", key, pod.ns == "a" ? pod.until + 3h : pod.until);
      if (pod.ns != "a") continue;
      saveKill(db, {.kill = {.id = pod.name,
                             .time = pod.until,
                             .node = pod.node,
                             .ns = pod.ns,
                             .pod = pod.name,
                             .container = "main"}});
    }
  });
}

void describePoints(const StoredHistory& stored, Question question, std::vector<std::string>& lines) {
  question.present = kMorning;
  for (const auto& [from, until] : {std::pair(kEvening, kNight), std::pair(kEvening + 47min, kEvening + 71min + 1s)}) {
    for (const Duration step : std::vector<Duration>{0s, 1min, 5min, 1h, 24h}) {
      question.from = from;
      question.until = until;
      question.step = step == 0s ? std::nullopt : std::optional(step);
      const Answer answer = readPoints(stored, question);
      lines.push_back(fmt::format("step {}, named {}", answer.step.count(), answer.named));
      for (const Point& point : answer.points) {
        std::string& line = lines.emplace_back(formatTime(point.time));
        for (const auto& entry : point.resources)
          line += json::toText(std::vector{entry.second.used, entry.second.peak, entry.second.requested});
        for (const auto& entry : point.percentiles)
          line += json::toText(std::vector{entry.second.p50, entry.second.p95});
      }
    }
  }
}

void describeMoment(Database& db, Time time, std::vector<std::string>& lines) {
  std::multiset<std::string> found;
  readSpecsAt(db, time, [&](const StoredSpec& spec) { found.insert(spec.source + spec.kind + spec.text()); });
  for (const bool ofNodes : {false, true}) {
    const AllocationFilter filter{
        .ofNodes = ofNodes, .from = time, .until = time + 1ms, .content = AllocationFilter::Content::Everything};
    readAllocations(db, filter, [&](const AllocationInterval& interval) {
      found.insert(
          fmt::format("{} {} {}", contentDigest(interval), formatTime(interval.since), formatTime(interval.until)));
    });
  }
  Snapshot snapshot{.time = time};
  readUseAt(db, {UsageScope::Parts::Cgroups}, snapshot);
  for (const auto& entry : snapshot.observations) {
    for (const CgroupReport& cgroup : entry.second->measurement().cgroups)
      found.insert(json::objectText([&](json::Writer& out) { writeFields(out, cgroup); }));
  }
  lines.insert(lines.end(), found.begin(), found.end());
}

/// The answers to every kind of question.
std::vector<std::string> describeHistory(Database& db) {
  const StoredHistory stored(db);
  const std::vector<ShortPod> pods = shortPods();
  std::vector<std::string> lines{formatTime(*oldestMoment(db)), formatTime(*oldestAllocation(db))};
  for (const Question& question : std::vector<Question>{{},
                                                        {.node = "n"},
                                                        {.ns = "b"},
                                                        {.node = "m", .ns = "b"},
                                                        {.workload = "cronjob/task1"},
                                                        {.ns = "a", .workload = "job/task0-30"},
                                                        {.ns = "b", .workload = "task2", .container = "main"},
                                                        {.ns = "a", .pod = pods[30].name},
                                                        {.ns = "a", .pod = pods[0].name, .container = "main"},
                                                        {.node = "n", .cgroup = pods[30].cgroup},
                                                        {.ns = "b", .pod = "misspelt"}})
    describePoints(stored, question, lines);
  for (const ShortPod& pod : pods) {
    for (const Time time : {pod.since - 1ms, pod.since, pod.until - 1ms, pod.until}) describeMoment(db, time, lines);
  }
  const UsageQuestion byTeam{.from = kEvening + 9min, .until = kNight, .by = UsageQuestion::By::Label, .label = "team"};
  for (const auto& [name, group] : readUsage(stored, byTeam)) {
    lines.push_back(fmt::format("{} {} {} {:.6f} {:.6f}", name.value_or(""), group.pods, group.measured.count(),
                                group.requested.at("cpu"), group.used.at("cpu")));
  }
  const Pod present{.ns = "a", .name = "next", .owner = {"CronJob", "task0"}};
  const UsageHistory sizing = UsageHistoryReader(stored, kEvening - 23h, kMorning + 16h)
                                  .read({present.ns, present.owner, nullptr, {&present}})
                                  .at("main");
  for (const auto& [day, use] : sizing.days) {
    lines.push_back(fmt::format("{} {} {} {}", use.observed.count(), use.cpu.quantile(0.9)->value, use.memoryPeak.value,
                                use.kills));
  }
  for (const StoredKill& kill : newestKills(db, {.workload = "cronjob/task1"}, 0, 99)) lines.push_back(kill.kill.id);
  return lines;
}

int64_t rowsToPack(Database& db) {
  return db.number(
      "SELECT (SELECT count(*) FROM specs) + (SELECT count(*) FROM allocations)"
      " + (SELECT count(*) FROM series WHERE level != 3)"
      " + (SELECT count(*) FROM chunks WHERE key % (1 << 40) NOT IN (SELECT id FROM series))");
}

TEST(Packing, ChangesNoAnswerWhateverDetailIsLeft) {
  HistoryFile plain(":memory:"), packed(":memory:");
  for (Database* db : {&plain, &packed}) recordShortPods(*db);
  packEndedRows(packed, kMorning, {});
  ASSERT_EQ(rowsToPack(packed), 0);
  ASSERT_GT(rowsToPack(plain), 200);

  for (const auto& [tier, horizon] : {std::pair(kSamples, Time()), std::pair(kSamples, kEvening + 1h),
                                      std::pair(kSamples, kMorning), std::pair(kFiveMinutes, kMorning)}) {
    for (Database* db : {&plain, &packed}) raiseHorizon(*db, tier, horizon);
    const std::vector<std::string> expected = describeHistory(plain), found = describeHistory(packed);
    ASSERT_GT(expected.size(), 1000);
    ASSERT_EQ(found.size(), expected.size());
    for (size_t i = 0; i < expected.size(); ++i) ASSERT_EQ(found[i], expected[i]) << "line " << i << ", tier " << tier;
  }
}

TEST(Packing, ASeriesWaitsForItsFramesAndJoinsWhatComesLate) {
  HistoryFile db(":memory:");
  Archive archive(db);
  archive.forward();
  const std::vector<ShortPod> pods{{"n", "a", "task", "task-1-x", "/pod/main", kEvening, kEvening + 1min}};
  const auto packedSeries = [&] {
    packEndedRows(db, kMorning, {});
    return std::ranges::count(findSeries(db, {}), 0, &Series::id);
  };
  for (const Duration after : {0s, 40s, 60s}) reportPods(archive, "n", kEvening + after, pods);
  EXPECT_EQ(packedSeries(), 0) << "its frames are in the journal";
  sealEverything(db);
  EXPECT_EQ(packedSeries(), 0) << "its frames wait for a remote store";
  dequeueUpTo(db, 99);
  EXPECT_EQ(packedSeries(), 2);

  reportPods(archive, "n", kEvening + 20s, pods);
  const std::vector<Series> joined = findSeries(db, {Level::Pod});
  ASSERT_EQ(joined.size(), 1);
  size_t samples = 0;
  StoredHistory(db).scan(joined, {kEvening, kNight, 1ms},
                         [&](const Series&, auto& slices) { samples += slices.size(); });
  EXPECT_EQ(samples, 3);
}

TEST(Packing, ADamagedPackCostsOnlyItsOwnRows) {
  HistoryFile db(":memory:");
  recordShortPods(db);
  packEndedRows(db, kMorning, {});
  const size_t all = findSeries(db, {}).size();
  const size_t afterMidnight = findSeries(db, {.from = kEvening + 70min}).size();
  db.run("UPDATE packs SET data = CAST(substr(data, 1, 99) || '!' || substr(data, 101) AS BLOB) WHERE until < ?",
         kEvening + 1h);
  EXPECT_EQ(findSeries(db, {.from = kEvening + 70min}).size(), afterMidnight);
  EXPECT_FALSE(db.damage()) << "a question opens only the packs of its own time";
  EXPECT_LT(findSeries(db, {}).size(), all);
  EXPECT_TRUE(db.damage());
}

TEST(Packing, WhatAWrongClockHasDatedIsMendedAsInTheTables) {
  HistoryFile plain(":memory:"), packed(":memory:");
  for (Database* db : {&plain, &packed}) recordShortPods(*db);
  packEndedRows(packed, kMorning, {});
  const Time corrected = kEvening + 31min;
  const auto momentsAfterMending = [&](Database& db) {
    redateFutureRecords(db, corrected);
    std::vector<std::string> lines;
    for (const Time time : {corrected - 1ms, corrected, corrected + 1h}) describeMoment(db, time, lines);
    return lines;
  };
  EXPECT_EQ(momentsAfterMending(packed), momentsAfterMending(plain));
}

TEST(Packing, PacksGoWithTheRetention) {
  HistoryFile db(":memory:");
  recordShortPods(db);
  prune(db, kMorning, 24h, {});
  EXPECT_GT(db.number("SELECT count(*) FROM packs"), 0);
  prune(db, kMorning + 24h, 24h, {});
  EXPECT_EQ(db.number("SELECT count(*) FROM packs"), 0);
}

TEST(LongReads, StopOnceTheyAreCancelled) {
  HistoryFile db(":memory:");
  recordShortPods(db);
  std::stop_source stop;
  stop.request_stop();
  for (int round = 0; round < 2; ++round) {
    {
      const CancellationScope scope(stop.get_token());
      EXPECT_THROW(findSeries(db, {Level::Pod}), Cancelled);
      EXPECT_THROW(readSpecsAt(db, kNight, [](const StoredSpec&) {}), Cancelled);
      EXPECT_THROW(readAllocations(db, {.until = kNight}, [](const AllocationInterval&) {}), Cancelled);
    }
    packEndedRows(db, kMorning, {});
  }
}

TEST(Overlap, FindsAnIntervalOfAnyLengthAtBothOfItsEnds) {
  HistoryFile db(":memory:");
  for (int64_t power = 1; power <= 10'000'000'000'000; power *= 10) {
    for (const Duration length : {Duration(power), Duration(10 * power - 1)}) {
      db.run("DELETE FROM findings");
      saveEpisode(db, {{.type = "drift"}, kEvening, kEvening + length});
      std::string found;
      for (const Time time : {kEvening - 1ms, kEvening, kEvening + length - 1ms, kEvening + length})
        found += std::to_string(episodesAt(db, time).size());
      EXPECT_EQ(found, "0110") << length.count();
    }
  }
}

}  // namespace
}  // namespace allot::history
