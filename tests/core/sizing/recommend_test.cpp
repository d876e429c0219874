#include "core/sizing/recommend.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "core/sizing/patch.h"
#include "tests/core/builders.h"
#include "tests/core/scaling/objects.h"

// The expected figures are worked out from the table in docs/sizing.md.
namespace allot::test {
namespace {

constexpr int64_t kMi = 1 << 20;
const std::string kBurstable = asking("requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 2, memory: 2Gi}");
const std::string kGuaranteed = asking("limits: {cpu: 1, memory: 1Gi}");

/// A day on which a container always used the same. A percentile is capped at the peak, so it is exactly that amount
/// wherever the amount is in the lower half of its bucket, as 200m, 400m, 100Mi and 200Mi are.
DailyUsage steadyDay(int64_t millicores, int64_t mebibytes, int samples = 100) {
  DailyUsage day{.observed = 24h, .cpuPeak = Amount(millicores), .memoryPeak = Amount(mebibytes * kMi)};
  for (int i = 0; i < samples; ++i) {
    day.cpu.add(day.cpuPeak);
    day.memory.add(day.memoryPeak);
  }
  return day;
}

DailyUsage plus(DailyUsage day, const DailyUsage& more) {
  day.add(more);
  return day;
}

UsageHistory historyOf(const std::vector<DailyUsage>& days) {
  UsageHistory history{.first = Time(), .last = Time()};
  for (const DailyUsage& day : days) {
    history.days[history.last] = day;
    history.last += 24h;
  }
  return history;
}

Recommendation recommendOne(const std::string& spec, const UsageHistory& history) {
  const PodPtr only = pod("p", spec);
  return recommend({}, {only.get()}, {{"c", history}}, 24h).at(0);
}

TEST(Recommend, SizesCpu) {
  struct Case {
    const char* name;
    DailyUsage day;
    int64_t request;
    int64_t limit;
    bool lowerBound = false;
  };
  const Case cases[] = {
      {"15% and 25% on top", steadyDay(200, 100), 230, 250},
      {"rounded up to two digits", steadyDay(130, 100), 150, 170},
      {"at least 10m", steadyDay(1, 100), 10, 10},
      {"an idle container", steadyDay(0, 100), 10, 10},
      // 15m has a bucket to itself: 15 × 1.15 = 17.25.
      {"a burst in 5% of the reports moves only the limit", plus(steadyDay(15, 100, 95), steadyDay(400, 100, 5)), 18,
       500},
      {"a burst in 6% moves the request", plus(steadyDay(15, 100, 94), steadyDay(400, 100, 6)), 460, 500},
      {"throttled, and mostly at its limit", plus(steadyDay(400, 100), {.throttledAt = Amount(400)}), 600, 800, true},
      {"throttled in bursts", plus(steadyDay(200, 100), {.throttledAt = Amount(1000)}), 230, 2000, true},
  };
  for (const Case& it : cases) {
    const Sizing cpu = recommendOne(kBurstable, historyOf({it.day})).cpu;
    EXPECT_EQ(cpu.recommendedRequest.value().value, it.request) << it.name;
    EXPECT_EQ(cpu.recommendedLimit.value().value, it.limit) << it.name;
    EXPECT_EQ(cpu.lowerBound, it.lowerBound) << it.name;
  }
}

TEST(Recommend, SizesMemory) {
  struct Case {
    const char* name;
    DailyUsage day;
    int64_t requestMi;
    int64_t limitMi;
    bool lowerBound = false;
  };
  const Case cases[] = {
      {"15% and 30% on top", steadyDay(200, 200), 230, 260},
      {"rounded up to two digits", steadyDay(200, 1024), 1200, 1400},
      {"at least 16Mi", steadyDay(200, 1), 16, 16},
      // 100Mi is known only to within 3%, and each of those values gives 120Mi.
      {"a spike in 1% of the reports moves only the limit", plus(steadyDay(200, 100, 99), steadyDay(200, 200, 1)), 120,
       260},
      {"a spike in 2% moves the request", plus(steadyDay(200, 100, 98), steadyDay(200, 200, 2)), 230, 260},
      {"killed at a limit", plus(steadyDay(200, 100), {.killedAt = Amount(128 * kMi), .kills = 1}), 160, 200, true},
      {"killed at an old, lower limit", plus(steadyDay(200, 200), {.killedAt = Amount(64 * kMi), .kills = 1}), 230, 260,
       true},
  };
  for (const Case& it : cases) {
    const Sizing memory = recommendOne(kBurstable, historyOf({it.day})).memory;
    EXPECT_EQ(memory.recommendedRequest.value().value, it.requestMi * kMi) << it.name;
    EXPECT_EQ(memory.recommendedLimit.value().value, it.limitMi * kMi) << it.name;
    EXPECT_EQ(memory.lowerBound, it.lowerBound) << it.name;
  }
}

TEST(Recommend, WaitsForEnoughHistory) {
  struct Case {
    const char* name;
    Duration span;
    Duration observed;
    int samples;
    bool ready;
  };
  const Case cases[] = {
      {"a day, of which it ran for an hour", 24h, 1h, 10, true},
      {"just under a day", 24h - 1s, 24h, 10, false},
      {"a week, of which it ran for under an hour", 24h * 7, 59min, 10, false},
      {"no samples", 24h, 24h, 0, false},
  };
  for (const Case& it : cases) {
    UsageHistory history = historyOf({steadyDay(200, 200, it.samples)});
    history.last = history.first + it.span;
    history.days.begin()->second.observed = it.observed;
    const Recommendation found = recommendOne(kBurstable, history);
    EXPECT_EQ(found.ready, it.ready) << it.name;
    EXPECT_EQ(found.cpu.recommendedRequest.has_value(), it.ready) << it.name;
    EXPECT_EQ(found.notes.empty(), it.ready) << it.name;
    EXPECT_EQ(patchFor("Deployment", found).has_value(), it.ready) << it.name;
  }
}

TEST(Recommend, TestsTheLastDayAgainstTheDaysBefore) {
  struct Case {
    const char* name;
    std::string spec;
    DailyUsage lastDay;
    double cpuAbove;
    double memoryAbove;
    bool memoryAboveLimit;
  };
  // The day before gives requests of 460m and 230Mi, and limits of 500m and 260Mi.
  const Case cases[] = {
      {"no change", kBurstable, steadyDay(400, 200), 0, 0, false},
      {"CPU doubles for a quarter of the day", kBurstable, plus(steadyDay(400, 200, 75), steadyDay(800, 200, 25)), 0.25,
       0, false},
      {"memory passes the request", kBurstable, steadyDay(400, 250), 0, 1, false},
      {"memory reaches the limit", kBurstable, steadyDay(400, 260), 0, 1, true},
      {"a kill above the limit", kBurstable, plus(steadyDay(400, 200), {.killedAt = Amount(300 * kMi), .kills = 1}), 0,
       0, true},
      {"a Guaranteed pod would have requested its limit", kGuaranteed, steadyDay(400, 250), 0, 0, false},
  };
  for (const Case& it : cases) {
    const BackTest result = recommendOne(it.spec, historyOf({steadyDay(400, 200), it.lastDay})).backTest.value();
    EXPECT_EQ(result.cpuAboveRequest, it.cpuAbove) << it.name;
    EXPECT_EQ(result.memoryAboveRequest, it.memoryAbove) << it.name;
    EXPECT_EQ(result.memoryAboveLimit, it.memoryAboveLimit) << it.name;
  }
  EXPECT_FALSE(recommendOne(kBurstable, historyOf({steadyDay(400, 200)})).backTest);
}

TEST(Recommend, FreesWhatEachPodWithANodeRequestsBeyondIt) {
  const PodPtr large = pod("large", kBurstable);
  const PodPtr small = pod("small", asking("requests: {cpu: 30m, memory: 30Mi}"));
  Pod pending = *large;
  pending.node.clear();
  const Recommendation found =
      recommend({}, {large.get(), small.get(), &pending}, {{"c", historyOf({steadyDay(200, 200)})}}, 24h).at(0);
  EXPECT_EQ(found.pods, 3);
  EXPECT_EQ(found.cpu.freed, Amount((1000 - 230) + (30 - 230)));
  EXPECT_EQ(found.memory.freed, Amount(((1024 - 230) + (30 - 230)) * kMi));
}

TEST(Recommend, CoversTheNewestPodsContainersAndSidecars) {
  const PodPtr old = pod("old", "containers: [{name: dropped}]");
  Pod newest =
      *pod("new", "initContainers: [{name: setup}, {name: proxy, restartPolicy: Always}], containers: [{name: c}]");
  newest.scheduling.created = old->scheduling.created + 1s;
  const UsageHistory history = historyOf({steadyDay(200, 200)});
  const auto found = recommend({}, {old.get(), &newest}, {{"proxy", history}, {"c", history}}, 24h);
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].container, "proxy");
  EXPECT_EQ(patchFor("Deployment", found[0]).value().path.back(), "initContainers");
  EXPECT_EQ(found[1].container, "c");
  EXPECT_EQ(found[1].pods, 1);
}

TEST(Recommend, NotesAnHpaOnlyOnItsOwnWorkload) {
  Snapshot snapshot;
  snapshot.putObjects({objects::webHpa({1, 5})});
  Pod owned = *pod("p", kBurstable);
  const auto notesFor = [&](Owner owner) {
    owned.owner = std::move(owner);
    return recommend(snapshot, {&owned}, {{"c", historyOf({steadyDay(200, 200)})}}, 24h).at(0).notes.size();
  };
  EXPECT_EQ(notesFor({"Deployment", "web"}), 1);
  EXPECT_EQ(notesFor({"Deployment", "api"}), 0);
  EXPECT_EQ(notesFor({"StatefulSet", "web"}), 0);
}

TEST(PatchFor, FindsThePodTemplateOfEachKind) {
  using Path = std::vector<std::string_view>;
  const std::pair<const char*, Path> cases[] = {
      {"Deployment", {"spec", "template", "spec", "containers"}},
      {"DaemonSet", {"spec", "template", "spec", "containers"}},
      {"CronJob", {"spec", "jobTemplate", "spec", "template", "spec", "containers"}},
      {"Pod", {"spec", "containers"}},
      {"Job", {}},
      {"Rollout", {}},
  };
  const Recommendation recommendation = recommendOne(kBurstable, historyOf({steadyDay(200, 200)}));
  for (const auto& [kind, path] : cases) {
    EXPECT_EQ(patchFor(kind, recommendation).value_or(ResourcesPatch()).path, path) << kind;
  }
}

TEST(PatchFor, SetsOnlyWhatNeedsIt) {
  struct Case {
    const char* name;
    std::string spec;
    std::string patch;
  };
  const Case cases[] = {
      {"both limits", kBurstable, "230m 250m 230Mi 260Mi"},
      {"no CPU limit is added", asking(""), "230m none 230Mi 260Mi"},
      {"a Guaranteed pod stays so", kGuaranteed, "250m 250m 260Mi 260Mi"},
      {"already applied", asking("requests: {cpu: 230m, memory: 230Mi}, limits: {memory: 260Mi}"), ""},
      {"all but the CPU limit applied", asking("requests: {cpu: 230m, memory: 230Mi}, limits: {cpu: 1, memory: 260Mi}"),
       "230m 250m 230Mi 260Mi"},
  };
  for (const Case& it : cases) {
    const auto patch = patchFor("Deployment", recommendOne(it.spec, historyOf({steadyDay(200, 200)})));
    const std::string found = !patch ? ""
                                     : fmt::format("{} {} {} {}", display(patch->cpuRequest),
                                                   patch->cpuLimit ? display(*patch->cpuLimit) : "none",
                                                   display(patch->memoryRequest), display(patch->memoryLimit));
    EXPECT_EQ(found, it.patch) << it.name;
  }
}

TEST(Recommend, GivesAValidSpecWhoseLimitsCoverThePeaks) {
  const PodPtr pods[] = {pod("burstable", kBurstable), pod("guaranteed", kGuaranteed)};
  EXPECT_TRUE(rc::check([&](bool guaranteed, bool throttled, bool killed) {
    const auto upTo = [](int64_t most) { return *rc::gen::resize(100, rc::gen::inRange<int64_t>(1, most)); };
    DailyUsage day;
    for (int64_t i = upTo(6); i > 0; --i) day.add(steadyDay(upTo(64'000), upTo(100'000), static_cast<int>(upTo(30))));
    if (throttled) day.throttledAt = Amount(upTo(64'000));
    if (killed) day.add({.killedAt = Amount(upTo(100'000) * kMi), .kills = 1});

    const Recommendation found = recommend({}, {pods[guaranteed ? 1 : 0].get()}, {{"c", historyOf({day})}}, 24h).at(0);
    for (const Sizing& sizing : {found.cpu, found.memory}) {
      RC_ASSERT(*sizing.recommendedRequest > *sizing.p95);
      RC_ASSERT(*sizing.recommendedLimit > *sizing.peak);
      RC_ASSERT(*sizing.recommendedRequest <= *sizing.recommendedLimit);
      if (guaranteed) RC_ASSERT(*sizing.recommendedRequest == *sizing.recommendedLimit);
    }
    RC_ASSERT(*found.cpu.recommendedLimit > day.throttledAt.value_or(Amount()));
    RC_ASSERT(*found.memory.recommendedRequest > day.killedAt.value_or(Amount()));
    RC_ASSERT(found.memory.recommendedRequest->value % kMi == 0);
    RC_ASSERT(found.memory.recommendedLimit->value % kMi == 0);
  }));
}

}  // namespace
}  // namespace allot::test
