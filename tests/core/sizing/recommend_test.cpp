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

/// A day on which a container always used the same.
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

UsageHistory weekOf(const DailyUsage& day) { return historyOf(std::vector(7, day)); }

std::vector<Recommendation> recommendFor(const std::vector<const Pod*>& pods, const ByName<UsageHistory>& histories,
                                         const Snapshot& snapshot = {}, const RecommendOptions& options = {}) {
  return recommend(snapshot, {"default", pods.front()->owner, nullptr, pods}, histories, options);
}

Recommendation recommendOne(const std::string& spec, const UsageHistory& history, Risk risk = Risk::Normal) {
  const PodPtr only = pod("p", spec);
  return recommendFor({only.get()}, {{"c", history}}, {}, {.risk = risk}).at(0);
}

std::string figuresOf(std::string_view resource, const Size& size) {
  const auto shown = [&](std::optional<Amount> amount) { return amount ? display(resource, *amount) : "none"; };
  return shown(size.request) + " " + shown(size.limit);
}

TEST(Recommend, SizesCpu) {
  const DailyUsage low = steadyDay(100, 100), high = steadyDay(300, 100);
  const std::tuple<const char*, UsageHistory, const char*> cases[] = {
      {"0.9 times 5% on top, and 25%", weekOf(steadyDay(224, 100)), "235m 280m"},
      {"15% more for one day", historyOf({steadyDay(224, 100)}), "268m 280m"},
      {"at least 10m", weekOf(steadyDay(0, 100)), "10m 10m"},
      {"a burst in 15% of the reports moves only the limit",
       weekOf(plus(steadyDay(15, 100, 86), steadyDay(400, 100, 14))), "16m 500m"},
      {"a start-up moves only the limit", weekOf(plus(steadyDay(224, 100), {.cpuStartupPeak = Amount(800)})), "235m 1"},
      {"at least the last day", historyOf({low, low, low, low, low, low, high}), "298m 375m"},
      {"throttled, and mostly at its limit", weekOf(plus(steadyDay(400, 100), {.throttledAt = Amount(400)})),
       "600m 800m"},
      {"throttled in bursts", weekOf(plus(steadyDay(224, 100), {.throttledAt = Amount(1000)})), "235m 2"},
  };
  for (const auto& [name, history, figures] : cases)
    EXPECT_EQ(figuresOf(kCpu, recommendOne(kBurstable, history).cpu.recommended), figures) << name;
}

TEST(Recommend, SizesMemory) {
  const std::tuple<const char*, UsageHistory, const char*> cases[] = {
      {"1.05 times 5% on top, and 30%", weekOf(steadyDay(200, 200)), "211Mi 260Mi"},
      {"at least 16Mi", weekOf(steadyDay(200, 1)), "16Mi 16Mi"},
      {"one spike a day counts", weekOf(plus(steadyDay(200, 100, 99), steadyDay(200, 200, 1))), "211Mi 260Mi"},
      {"a start-up moves only the limit", weekOf(plus(steadyDay(200, 200), {.memoryStartupPeak = Amount(500 * kMi)})),
       "211Mi 650Mi"},
      {"killed at a limit", weekOf(plus(steadyDay(200, 100), {.killedAt = Amount(128 * kMi), .kills = 1})),
       "160Mi 192Mi"},
      {"killed at an old, lower limit", weekOf(plus(steadyDay(200, 200), {.killedAt = Amount(64 * kMi), .kills = 1})),
       "211Mi 260Mi"},
  };
  for (const auto& [name, history, figures] : cases)
    EXPECT_EQ(figuresOf(kMemory, recommendOne(kBurstable, history).memory.recommended), figures) << name;
}

TEST(Recommend, DaysThatDifferAndALowerRiskWidenTheMargin) {
  const DailyUsage low = steadyDay(100, 100), high = steadyDay(300, 300);
  const UsageHistory uneven = historyOf({low, high, low, high, low, high, high, low}),
                     even = weekOf(steadyDay(200, 200));
  for (const std::string_view resource : kSizedResources) {
    const auto request = [&](const UsageHistory& history, Risk risk) {
      return recommendOne(kBurstable, history, risk).of(resource).recommended.request.value();
    };
    EXPECT_GT(request(uneven, Risk::Normal) / request(even, Risk::Normal), 1.35);
    EXPECT_GT(request(uneven, Risk::Low), request(uneven, Risk::Normal));
    EXPECT_LT(request(uneven, Risk::High), request(uneven, Risk::Normal));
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
      {"a day, of which it ran for five minutes", 24h, 5min, 10, true},
      {"just under a day", 24h - 1s, 24h, 10, false},
      {"a week, of which it ran for less", 24h * 7, 4min, 10, false},
      {"no samples", 24h, 24h, 0, false},
  };
  for (const Case& it : cases) {
    UsageHistory history = historyOf({steadyDay(200, 200, it.samples)});
    history.last = history.first + it.span;
    history.days.begin()->second.observed = it.observed;
    const Recommendation found = recommendOne(kBurstable, history);
    EXPECT_EQ(found.ready, it.ready) << it.name;
    EXPECT_EQ(found.cpu.recommended.request.has_value(), it.ready) << it.name;
    EXPECT_EQ(found.notes.empty(), it.ready) << it.name;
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
  // The day before gives requests of 478m and 241Mi, and limits of 500m and 260Mi.
  const Case cases[] = {
      {"no change", kBurstable, steadyDay(400, 200), 0, 0, false},
      {"CPU doubles for a quarter of the day", kBurstable, plus(steadyDay(400, 200, 75), steadyDay(800, 200, 25)), 0.25,
       0, false},
      {"memory passes the request", kBurstable, steadyDay(400, 256), 0, 1, false},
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
      recommendFor({large.get(), small.get(), &pending}, {{"c", weekOf(steadyDay(224, 200))}}).at(0);
  EXPECT_EQ(found.pods, 3);
  EXPECT_EQ(found.cpu.freed, Amount((1000 - 235) + (30 - 235)));
  EXPECT_EQ(found.memory.freed, Amount(((1024 - 211) + (30 - 211)) * kMi));
}

TEST(Recommend, CoversTheNewestPodsContainersAndSidecars) {
  const PodPtr old = pod("old", "containers: [{name: dropped}]");
  const Pod newest =
      *pod("new", "initContainers: [{name: setup}, {name: proxy, restartPolicy: Always}], containers: [{name: c}]");
  const UsageHistory history = historyOf({steadyDay(200, 200)});
  const auto found = recommendFor({&newest, old.get()}, {{"proxy", history}, {"c", history}});
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].container, "proxy");
  EXPECT_EQ(found[0].role, Role::Sidecar);
  EXPECT_EQ(found[1].container, "c");
  EXPECT_EQ(found[1].pods, 1);
}

TEST(Recommend, NotesAnHpaOnlyOnItsOwnWorkload) {
  Snapshot snapshot;
  Hpa hpa = static_cast<const Hpa&>(*objects::webHpa({1, 5}));
  hpa.utilizationOf = {"cpu"};
  snapshot.putObjects(shareEach<Hpa>({hpa}));
  Pod owned = *pod("p", kBurstable);
  const auto notesFor = [&](Owner owner) {
    owned.owner = std::move(owner);
    return recommendFor({&owned}, {{"c", historyOf({steadyDay(200, 200)})}}, snapshot).at(0).notes.size();
  };
  EXPECT_EQ(notesFor({"Deployment", "web"}), 1);
  EXPECT_EQ(notesFor({"Deployment", "api"}), 0);
  EXPECT_EQ(notesFor({"StatefulSet", "web"}), 0);
}

TEST(ChangeFor, SetsOnlyWhatNeedsIt) {
  const std::string nearly = asking("requests: {cpu: 250m, memory: 200Mi}, limits: {memory: 270Mi}");
  const std::tuple<const char*, std::string, PatchOptions, const char*> cases[] = {
      {"both limits", kBurstable, {}, "235m 280m 211Mi 260Mi"},
      {"no CPU limit is added", asking(""), {}, "235m none 211Mi 260Mi"},
      {"a Guaranteed pod stays so", kGuaranteed, {}, "280m 280m 260Mi 260Mi"},
      {"not worth a rollout", nearly, {}, "none none none none"},
      {"unless any change is", nearly, {.minChange = 0}, "235m none 211Mi 260Mi"},
      {"requests only", kBurstable, {.requestsOnly = true}, "235m none 211Mi none"},
      {"which stay within the limits",
       asking("requests: {cpu: 50m}, limits: {cpu: 100m}"),
       {.requestsOnly = true},
       "100m none 211Mi none"},
      {"and leave a Guaranteed pod", kGuaranteed, {.requestsOnly = true}, "none none none none"},
  };
  for (const auto& [name, spec, options, figures] : cases) {
    std::vector<Recommendation> all{recommendOne(spec, weekOf(steadyDay(224, 200)))};
    const ContainerSize size = changeFor(all, options)["c"];
    EXPECT_EQ(figuresOf(kCpu, size.cpu) + " " + figuresOf(kMemory, size.memory), figures) << name;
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

    const Recommendation found = recommendFor({pods[guaranteed ? 1 : 0].get()}, {{"c", historyOf({day})}}).at(0);
    for (const Sizing& sizing : {found.cpu, found.memory}) {
      RC_ASSERT(*sizing.recommended.limit > sizing.estimate->peak);
      RC_ASSERT(*sizing.recommended.request <= *sizing.recommended.limit);
      if (guaranteed) RC_ASSERT(*sizing.recommended.request == *sizing.recommended.limit);
    }
    RC_ASSERT(*found.cpu.recommended.limit > day.throttledAt.value_or(Amount()));
    RC_ASSERT(*found.memory.recommended.request > std::max(day.memoryPeak, day.killedAt.value_or(Amount())));
    RC_ASSERT(found.memory.recommended.request->value % kMi == 0);
    RC_ASSERT(found.memory.recommended.limit->value % kMi == 0);
  }));
}

}  // namespace
}  // namespace allot::test
