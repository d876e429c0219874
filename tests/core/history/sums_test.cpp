#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/history/changes.h"
#include "core/history/points.h"
#include "core/history/usage.h"
#include "core/history/usage_history.h"
#include "core/model/notice_codes.h"

namespace allot::history {
namespace {

const Time kStart = floorTo(*parseTime("2026-01-01"), 24h);

bool allows(const std::string& wanted, const std::string& actual) { return wanted.empty() || wanted == actual; }

/// A pod of the Deployment that is named as it is, up to its dash. It lives from `since` to `until` after kStart.
struct TestPod {
  std::string name;
  Duration since, until;
  int64_t requested = 0;
  std::optional<int64_t> used;  ///< Millicores, in a sample for each minute.
  std::string ns = "a", node = "n";
  Labels labels;
};

class MemoryHistory : public SeriesReader {
 public:
  explicit MemoryHistory(const std::vector<TestPod>& pods) {
    addSeries({{.level = Level::Node}, 0, 1, "n"}, 0h, 4h, 1000);
    for (const TestPod& pod : pods) add(pod);
  }

  std::vector<Series> findSeries(const SeriesFilter& filter) const override {
    std::vector<Series> found;
    std::ranges::copy_if(series_, std::back_inserter(found), [&](const Series& it) {
      return it.level == filter.level && allows(filter.node, it.node) && allows(filter.ns, it.ns) &&
             allows(filter.pod, it.pod) && isWorkload(it.ownerKind, it.ownerName, filter.workload);
    });
    return found;
  }
  void scan(std::span<const Series> series, const ScanRange& range, const VisitSlices& visit) const override {
    for (const Series& each : series) {
      std::vector<Slice> slices = slices_.at(each.id);
      std::erase_if(slices, [&](const Slice& it) { return it.time < range.from || it.time >= range.until; });
      if (!slices.empty()) visit(each, slices);
    }
  }
  std::optional<Extent> extentOf(std::span<const Series> series, Time from, Time until) const override {
    return series.empty() ? std::nullopt : std::optional(Extent{from, until - 1ms});
  }
  void readAllocations(const AllocationFilter& filter, const VisitAllocation& visit) const override {
    for (const AllocationInterval& it : intervals_) {
      if (!filter.ofNodes && allows(filter.node, it.node) && allows(filter.ns, it.ns) && allows(filter.pod, it.pod) &&
          isWorkload(it.ownerKind, it.ownerName, filter.workload) && it.since < filter.until && it.until > filter.from)
        visit(it);
    }
  }
  std::vector<Kill> killsAtLimit(const std::string& /*ns*/, Time /*from*/, Time /*until*/) const override {
    return kills;
  }
  Time keptFrom() const override { return {}; }
  Resolution resolutionAt(Time /*time*/) const override { return resolution; }

  std::vector<Kill> kills;
  Resolution resolution{1ms};

 private:
  void add(const TestPod& pod) {
    const std::string owner = pod.name.substr(0, pod.name.find('-'));
    const ResourceSummary summary{{"cpu", {.requested = Amount(pod.requested)}}};
    intervals_.push_back({pod.node,
                          pod.ns,
                          pod.name,
                          "Deployment",
                          owner,
                          pod.labels,
                          {{"", summary}},
                          kStart + pod.since,
                          kStart + pod.until});
    if (!pod.used) return;
    Series series{{.level = Level::Pod, .ns = pod.ns, .pod = pod.name, .ownerKind = "Deployment", .ownerName = owner},
                  0,
                  1,
                  pod.node};
    addSeries(series, pod.since, pod.until, *pod.used);
    series.level = Level::Container;
    series.container = "main";
    addSeries(series, pod.since, pod.until, *pod.used);
  }
  void addSeries(Series series, Duration since, Duration until, int64_t cpu) {
    series.id = std::ssize(series_);
    series.first = kStart + since;
    series.last = kStart + until - 1min;
    series_.push_back(std::move(series));
    std::vector<Slice>& slices = slices_.emplace_back();
    for (Duration at = since; at < until; at += 1min)
      slices.push_back(sampleOf(kStart + at, 1min, {Millicores(cpu), Millicores(cpu), Bytes(4096), Bytes(8192)}));
  }

  std::vector<Series> series_;
  std::vector<std::vector<Slice>> slices_;
  std::vector<AllocationInterval> intervals_;
};

int64_t roundedCpu(const ByName<double>& hours) { return hours.contains("cpu") ? std::llround(hours.at("cpu")) : -1; }

TEST(HistoryUsage, IntegratesRequestsAndUseForEachGroup) {
  using By = UsageQuestion::By;
  /// Pods, and millicore hours that were requested and used. -1 is unknown.
  using Groups = ByName<std::array<int64_t, 3>>;
  const struct {
    const char* name;
    std::vector<TestPod> pods;
    UsageQuestion question;
    Groups expected;
  } cases[] = {
      {"two hours of one pod", {{"web-1", 0h, 2h, 500, 100}}, {}, {{"a", {1, 1000, 200}}}},
      {"only the part within the range counts", {{"web-1", -5h, 9h, 100}}, {}, {{"a", {1, 400, -1}}}},
      {"a pending pod holds nothing",
       {{.name = "web-1", .since = 0h, .until = 1h, .requested = 100, .node = ""}},
       {},
       {}},
      {"a resized pod is one pod", {{"web-1", 0h, 1h, 100}, {"web-1", 1h, 2h, 300}}, {}, {{"a", {1, 400, -1}}}},
      {"by workload",
       {{"web-1", 0h, 1h, 100}, {"web-2", 1h, 2h, 100}, {"db-1", 0h, 1h, 50}},
       {.by = By::Workload},
       {{"a/Deployment/db", {1, 50, -1}}, {"a/Deployment/web", {2, 200, -1}}}},
      {"a pod counts with its last labels",
       {{"web-1", 0h, 1h, 100, {}, "a", "n", {{"team", "old"}}},
        {"web-1", 1h, 2h, 100, {}, "a", "n", {{"team", "new"}}},
        {"db-1", 0h, 1h, 50}},
       {.by = By::Label, .label = "team"},
       {{"new", {1, 200, -1}}, {"(none)", {1, 50, -1}}}},
      {"a selector leaves out use too",
       {{"web-1", 0h, 1h, 100, 10, "a", "n", {{"app", "web"}}}, {"db-1", 0h, 1h, 50, 20}},
       {.selector = parseSelector("app=web"), .by = By::Node},
       {{"n", {1, 100, 10}}}},
  };
  for (const auto& test : cases) {
    UsageQuestion question = test.question;
    question.from = kStart;
    question.until = kStart + 4h;
    Groups found;
    for (const auto& [name, group] : readUsage(MemoryHistory(test.pods), question))
      found[name.value_or("(none)")] = {group.pods, roundedCpu(group.requested), roundedCpu(group.used)};
    EXPECT_EQ(found, test.expected) << test.name;
  }
}

TEST(HistoryUsage, OfARangeIsTheSumOfItsParts) {
  EXPECT_TRUE(rc::check([] {
    const auto minute = [] { return 1min * *rc::gen::inRange(1, 120); };
    const Duration since = minute();
    const MemoryHistory history({{"web-1", since, since + minute(), 600, 60}, {"web-2", 0h, 4h, 60, 120}});
    const auto of = [&](Time from, Time until) { return readUsage(history, {from, until}).at("a"); };
    const Time middle = kStart + minute();
    const Consumption whole = of(kStart, kStart + 4h), first = of(kStart, middle), second = of(middle, kStart + 4h);
    RC_ASSERT(roundedCpu(whole.requested) == roundedCpu(first.requested) + roundedCpu(second.requested));
    RC_ASSERT(roundedCpu(whole.used) == roundedCpu(first.used) + roundedCpu(second.used));
  }));
}

TEST(HistoryPoints, AddUpUseAndRequestsInEachStep) {
  /// For each hour, millicores that were requested and used. -1 is unknown.
  using Hours = std::vector<std::pair<int64_t, int64_t>>;
  const struct {
    const char* name;
    std::vector<TestPod> pods;
    Hours expected;
  } cases[] = {
      {"two pods add up", {{"web-1", 0h, 9h, 100, 10}, {"web-2", 0h, 9h, 100, 30}}, {{200, 40}, {200, 40}}},
      {"a pod and its replacement are one",
       {{"web-1", 0h, 30min, 100, 20}, {"web-2", 30min, 9h, 100, 20}},
       {{100, 20}, {100, 20}}},
      {"requests are those at the end of a step",
       {{"web-1", 0h, 9h, 100, 10}, {"web-2", 90min, 9h, 50, 10}},
       {{100, 10}, {150, 15}}},
      {"a step without use is left out", {{"web-1", 1h, 9h, 100, 10}}, {{100, 10}}},
      {"without any use, requests alone make points", {{"web-1", 0h, 9h, 100}}, {{100, -1}, {100, -1}}},
      {"another workload doesn't count", {{"db-1", 0h, 9h, 100, 10}}, {}},
  };
  for (const auto& test : cases) {
    const Answer answer =
        readPoints(MemoryHistory(test.pods),
                   {.workload = "web", .from = kStart, .until = kStart + 2h, .step = 1h, .present = kStart + 9h});
    Hours found;
    for (const Point& point : answer.points) {
      const Figures& cpu = point.resources.at("cpu");
      found.emplace_back(cpu.requested.value_or(Amount(-1)).value, cpu.used.value_or(Amount(-1)).value);
    }
    EXPECT_EQ(found, test.expected) << test.name;
    EXPECT_EQ(answer.named, !test.expected.empty()) << test.name;
  }
}

TEST(HistoryPoints, WarnWhereTheStepIsFinerThanWhatIsKept) {
  MemoryHistory history({});
  history.resolution = {5min, kStart + 9h};
  const auto warningsWith = [&](Duration step) {
    return readPoints(history, {.node = "n", .from = kStart, .until = kStart + 1h, .step = step}).warnings;
  };
  EXPECT_TRUE(warningsWith(10min).empty());
  ASSERT_EQ(warningsWith(1min).size(), 1);
  EXPECT_EQ(warningsWith(1min)[0].code, notice::kHistoryCoarse);
}

TEST(HistoryChanges, ListTheWorkloadsThatDifferWithTheLargestFirst) {
  using Changes = std::vector<std::pair<std::string, int64_t>>;
  const struct {
    const char* name;
    std::vector<TestPod> pods;
    Changes expected;
  } cases[] = {
      {"a replaced pod is no change", {{"web-1", 0h, 1h, 100}, {"web-2", 1h, 9h, 100}}, {}},
      {"a pod that came and went is no change", {{"job-1", 1h, 90min, 100}}, {}},
      {"a pod without requests is a change", {{"web-1", 1h, 9h, 0}}, {{"web", 0}}},
      {"a fall ranks by its size too", {{"api-1", 1h, 9h, 100}, {"db-1", 0h, 1h, 300}}, {{"db", -300}, {"api", 100}}},
  };
  for (const auto& test : cases) {
    RequestChange total;
    Changes found;
    for (const RequestChange& change : readChanges(MemoryHistory(test.pods), "", "", kStart, kStart + 2h, total))
      found.emplace_back(change.workload.name,
                         (change.after.requests.at("cpu") - change.before.requests.at("cpu")).value);
    EXPECT_EQ(found, test.expected) << test.name;
  }
}

TEST(HistoryForSizing, HasTheUseAndTheKillsOfAWorkloadsEarlierPods) {
  const auto kill = [](const char* pod, KillScope scope) {
    return Kill{.time = kStart + 1h, .pod = pod, .container = "main", .scope = scope, .limit = Bytes(50'000)};
  };
  const struct {
    const char* name;
    Kill kill;
    std::optional<Amount> killedAt;
  } cases[] = {
      {"at its own limit", kill("web-1", KillScope::Own), Amount(50'000)},
      {"at a parent's limit, which says nothing of its own", kill("web-1", KillScope::Parent), Amount(8192)},
      {"of another workload", kill("db-1", KillScope::Own), std::nullopt},
  };
  const Pod present{.ns = "a", .name = "web-2", .owner = {"Deployment", "web"}};
  for (const auto& test : cases) {
    MemoryHistory history({{"web-1", 0h, 1h, 0, 300}, {"web-2", 1h, 3h, 0, 100}, {"db-1", 0h, 3h, 0, 900}});
    history.kills = {test.kill};
    const DailyUsage day = UsageHistoryReader(history, kStart, kStart + 24h)
                               .read({present.ns, present.owner, nullptr, {&present}})
                               .at("main")
                               .days.at(kStart);
    EXPECT_EQ(day.observed, 3h) << test.name;
    EXPECT_EQ(day.cpuPeak, Amount(300)) << test.name;
    EXPECT_EQ(day.killedAt, test.killedAt) << test.name;
  }
}

}  // namespace
}  // namespace allot::history
