#include "core/scaling/timeline.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/core/scaling/objects.h"

namespace allot::test::objects {
namespace {

const Time kFriday = at("2027-01-01");  // A Friday.
const Job kOpen = job("up", "0 0 8 * * *", 12);
const Job kClose = job("down", "0 0 20 * * *", 2);

/// "8h up: 3 -> 12", followed by an HPA's bounds.
std::string describe(const Firing& firing) {
  const std::string when = fmt::format("{}h {}", (firing.time - kFriday) / 1h, firing.job->name);
  if (firing.skipped()) return when + ": skipped";
  const auto count = [](std::optional<int64_t> replicas) { return replicas ? std::to_string(*replicas) : "?"; };
  const auto& hpa = firing.after.hpa;
  return fmt::format("{}: {} -> {}{}", when, count(firing.before.replicas), count(firing.after.replicas),
                     hpa ? fmt::format(" in {}/{}", hpa->min, hpa->max) : "");
}

TEST(Timeline, PlaysEachFiringOnWhatTheLastOneLeft) {
  struct Case {
    const char* name;
    std::vector<ObjectPtr> objects;
    std::vector<std::string> firings;
    std::vector<std::string> notices;
    std::string only;
  };
  const auto onDeployment = [](std::vector<Job> jobs, const char* name = "s") {
    return named(name, Schedule{.target = kWebDeployment, .jobs = std::move(jobs)});
  };
  const auto onHpa = [](std::vector<Job> jobs, bool keepHeadroom = false) {
    return named("s", Schedule{.target = kWebHpa, .jobs = std::move(jobs), .keepHeadroom = keepHeadroom});
  };
  const ScheduleProgress hasRun{
      .jobs = {{"up", {.schedule = signatureOf(kOpen, findZone("")), .done = true, .heldUntil = kFriday + 21h}}}};
  const Case cases[] = {
      {"a Deployment",
       {onDeployment({kOpen, kClose}), webDeployment(3)},
       {"8h up: 3 -> 12", "20h down: 12 -> 2", "32h up: 2 -> 12"}},
      {"the first second is included",
       {onDeployment({job("j", "@daily", 1)}), webDeployment(3)},
       {"0h j: 3 -> 1", "24h j: 1 -> 1"}},
      {"an HPA",
       {onHpa({kOpen, kClose}), webHpa({1, 10}), webDeployment(3)},
       {"8h up: 3 -> 12 in 12/12", "20h down: 12 -> 12 in 2/12", "32h up: 12 -> 12 in 12/12"}},
      {"an HPA with keepHeadroom",
       {onHpa({runningOnce(kOpen), kClose}, true), webHpa({2, 10}), webDeployment(3)},
       {"8h up: 3 -> 12 in 12/20", "20h down: 12 -> 12 in 2/10"}},
      {"an HPA can't go to 0",
       {onHpa({job("off", "0 0 20 * * *", 0)}), webHpa({2, 10}), webDeployment(3)},
       {"20h off: 3 -> 3 in 1/10"},
       {"firing-adjusted"}},
      {"an excluded day",
       {named("s", Schedule{.target = kWebDeployment, .jobs = {kOpen}, .excluded = {parseExcludedDays("* * * * * 5")}}),
        webDeployment(3)},
       {"8h up: skipped", "32h up: 3 -> 12"}},
      {"two schedules in one second",
       {onDeployment({kClose}, "a"), onDeployment({job("late", "0 0 20 * * *", 5)}, "b"), webDeployment(3)},
       {"20h down: skipped", "20h late: 3 -> 5"},
       {"firing-adjusted"}},
      {"a schedule that is not shown still takes effect",
       {onDeployment({kOpen}, "a"), onDeployment({kClose}, "b"), webDeployment(3)},
       {"20h down: 12 -> 2"},
       {},
       "b"},
      {"a job that has run once is gone, and its hold stays",
       {named(
            "s",
            Schedule{.target = kWebDeployment, .jobs = {runningOnce(holding(kOpen, 37h)), kClose}, .progress = hasRun}),
        webDeployment(12)},
       {"20h down: 12 -> 12"}},
      {"an HPA on the same Deployment",
       {onDeployment({kClose}), webHpa({1, 10}), webDeployment(3)},
       {"20h down: 3 -> 2"},
       {"schedule-fights-hpa"}},
      {"a missing Deployment", {onDeployment({kClose})}, {"20h down: ? -> 2"}, {"schedule-target-missing"}},
      {"a missing HPA", {onHpa({kClose}), webDeployment(3)}, {"20h down: ? -> ?"}, {"schedule-target-missing"}},
  };
  for (const Case& it : cases) {
    Snapshot snapshot;
    snapshot.putObjects(it.objects);
    Timeline timeline(snapshot, findZone(""), kFriday, "", it.only);
    const Time until = kFriday + 44h;
    std::vector<std::string> played;
    for (auto firings = timeline.next(until); !firings.empty(); firings = timeline.next(until)) {
      for (const Firing& firing : firings) played.push_back(describe(firing));
    }
    EXPECT_EQ(played, it.firings) << it.name;
    EXPECT_EQ(codesOf(timeline.notices()), it.notices) << it.name;
  }
}

TEST(Timeline, SaysWhenAKindThatItReadsIsIncomplete) {
  for (const std::string_view kind : {Schedule::kKind, Hpa::kKind, std::string_view("Deployment")}) {
    Snapshot snapshot;
    snapshot.putObjects({named("s", Schedule{.target = kWebDeployment, .jobs = {kOpen}}), webDeployment(3)});
    setHealth(snapshot, kind, Health::State::Failed);
    EXPECT_EQ(codesOf(Timeline(snapshot, findZone(""), kFriday).notices()), std::vector<std::string>{"kind-incomplete"})
        << kind;
  }
}

}  // namespace
}  // namespace allot::test::objects
