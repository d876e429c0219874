#include "core/scaling/due.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "core/scaling/timeline.h"
#include "tests/core/scaling/objects.h"

namespace allot::test::objects {
namespace {

const Time kStart = at("2027-01-01");  // A Friday.
const Job kUp = job("up", "0 0 8 * * *", 9);
const Job kDown = job("down", "0 0 20 * * *", 1);
const Cron kSaturdays = parseExcludedDays("* * * * * 6");
constexpr std::optional<int64_t> kNothing = std::nullopt;

TrackedSchedule track(Schedule schedule, ScheduleProgress progress = {}, Time start = kStart) {
  return trackSchedule(std::make_shared<Schedule>(std::move(schedule)), findZone(""), std::move(progress), start);
}

/// Does what a controller would at `present`, and returns the size that it sets.
std::optional<int64_t> fire(TrackedSchedule& schedule, Time present, bool fails = false) {
  std::optional<int64_t> size;
  for (const Firing& firing : dueFirings({&schedule}, present)) {
    if (firing.skipped()) {
      recordFiring(schedule, firing, "Skipped", "");
      continue;
    }
    EXPECT_EQ(size, kNothing) << "two firings for one target";
    size = firing.size;
    recordFiring(schedule, firing, fails ? "Failed" : "Succeed", "");
  }
  return size;
}

TEST(DueFirings, SetTheRightSizeAtEachMoment) {
  struct Step {
    Duration sinceStart;
    std::optional<int64_t> size;
    bool fails = false;
  };
  struct Case {
    const char* name;
    Schedule schedule;
    std::vector<Step> steps;
  };
  const Case cases[] = {
      {"a job fires at its time, once", {.jobs = {kUp}}, {{8h - 1s, kNothing}, {8h, 9}, {8h + 1s, kNothing}, {32h, 9}}},
      {"after downtime only the latest fires", {.jobs = {kUp, kDown}}, {{69h, 1}, {69h + 1s, kNothing}}},
      {"in one second the larger target wins", {.jobs = {job("small", "0 0 8 * * *", 2), kUp}}, {{8h, 9}}},
      {"a clock that is set back fires nothing again", {.jobs = {kUp}}, {{8h, 9}, {7h, kNothing}, {8h, kNothing}}},
      {"the schedule's zone counts", {.jobs = {kUp}, .zone = "Europe/Berlin"}, {{7h, 9}, {8h, kNothing}}},
      {"runOnce", {.jobs = {runningOnce(kUp)}}, {{8h, 9}, {32h, kNothing}}},
      {"runOnce is not used up by an excluded day",
       {.jobs = {runningOnce(job("weekend", "0 0 8 * * SAT-SUN", 4))}, .excluded = {kSaturdays}},
       {{32h, kNothing}, {56h, 4}, {56h + 24h * 7, kNothing}}},
      {"an excluded day is skipped", {.jobs = {kUp}, .excluded = {kSaturdays}}, {{8h, 9}, {32h, kNothing}, {56h, 9}}},
      {"a firing missed before an excluded day is made up", {.jobs = {kUp}, .excluded = {kSaturdays}}, {{33h, 9}}},
      {"a suspended schedule does nothing",
       {.jobs = {kUp, runningOnce(kDown)}, .suspend = true},
       {{8h, kNothing}, {99h, kNothing}}},
      {"a firing at the deadline still starts", {.jobs = {kUp}, .deadline = 1min}, {{8h + 60s, 9}}},
      {"one past the deadline doesn't", {.jobs = {kUp}, .deadline = 1min}, {{8h + 61s, kNothing}, {32h, 9}}},
      {"the deadline doesn't stop a retry", {.jobs = {kUp}, .deadline = 1min}, {{8h, 9, true}, {12h, 9}}},
      {"a failure is retried until it succeeds",
       {.jobs = {kUp}},
       {{8h, 9, true}, {9h, 9, true}, {10h, 9}, {11h, kNothing}}},
      {"the next firing replaces a failure", {.jobs = {kUp, kDown}}, {{8h, 9, true}, {20h, 1}, {21h, kNothing}}},
      {"an excluded day doesn't replace a failure",
       {.jobs = {kUp}, .excluded = {kSaturdays}},
       {{8h, 9, true}, {32h, 9, true}, {33h, 9}, {34h, kNothing}}},
      {"a hold is a floor until it ends",
       {.jobs = {runningOnce(holding(kUp, 13h)), kDown}},
       {{8h, 9}, {20h, 9}, {44h, 1}}},
      {"a hold has ended at its last second", {.jobs = {holding(kUp, 12h), kDown}}, {{8h, 9}, {20h, 1}}},
      {"a hold doesn't stop a rise", {.jobs = {holding(kDown, 24h), kUp}}, {{20h, 1}, {32h, 9}}},
      {"a hold that began during downtime counts",
       {.jobs = {kUp, kDown, runningOnce(holding(job("launch", "0 0 9 3 1 *", 5), 48h))}},
       {{69h, 5}, {69h + 24h * 365, 1}}},
      {"a year's downtime of a job for each second", {.jobs = {job("tick", "* * * * * *", 3)}}, {{24h * 365, 3}}},
      {"and of one that is suspended and runs once",
       {.jobs = {runningOnce(job("tick", "* * * * * *", 3))}, .suspend = true},
       {{24h * 365, kNothing}}},
  };
  for (const Case& it : cases) {
    TrackedSchedule tracked = track(it.schedule);
    for (const Step& step : it.steps) {
      EXPECT_EQ(fire(tracked, kStart + step.sinceStart, step.fails), step.size)
          << it.name << ", after " << formatDuration(step.sinceStart);
    }
  }
}

TEST(TrackSchedule, KeepsAJobsProgressUntilItsTimesChange) {
  struct Case {
    const char* name;
    Schedule edited;
    std::optional<Time> nextDue;
  };
  const Case cases[] = {
      {"a restart", {.jobs = {runningOnce(kUp)}}, std::nullopt},
      {"another size", {.jobs = {runningOnce(job("up", "0 0 8 * * *", 3))}}, std::nullopt},
      {"another name", {.jobs = {runningOnce(job("again", "0 0 8 * * *", 9))}}, kStart + 32h},
      {"other times, none of them past", {.jobs = {runningOnce(job("up", "0 0 9,13 * * *", 9))}}, kStart + 13h},
      {"another zone", {.jobs = {runningOnce(kUp)}, .zone = "America/New_York"}, kStart + 13h},
  };
  TrackedSchedule before = track({.jobs = {runningOnce(kUp)}});
  ASSERT_EQ(fire(before, kStart + 8h), 9);
  for (const Case& it : cases) {
    const TrackedSchedule after = track(it.edited, before.progress, kStart + 12h);
    EXPECT_EQ(nextDueTime(after, after.schedule->jobs.front()), it.nextDue) << it.name;
    EXPECT_EQ(after.progress.jobs.size(), 1) << it.name;
  }
}

TEST(TrackSchedule, DoesNotFireAgainAfterAnEditUnderAClockThatWasSetBack) {
  TrackedSchedule tracked = track({.jobs = {kUp}});
  ASSERT_EQ(fire(tracked, kStart + 8h), 9);
  tracked = track({.jobs = {job("up", "0 0 6,8 * * *", 3)}}, tracked.progress, kStart + 7h);
  EXPECT_EQ(fire(tracked, kStart + 8h), kNothing);
  EXPECT_EQ(fire(tracked, kStart + 30h), 3);
}

TEST(TrackSchedule, DoesNotMakeUpWhatWasSkippedWhileSuspended) {
  TrackedSchedule tracked = track({.jobs = {runningOnce(kUp)}, .suspend = true});
  EXPECT_EQ(fire(tracked, kStart + 57h), kNothing);
  tracked = track({.jobs = {runningOnce(kUp)}}, tracked.progress, kStart + 58h);
  EXPECT_EQ(fire(tracked, kStart + 58h), kNothing);
  EXPECT_EQ(fire(tracked, kStart + 80h), 9);
}

int pick(int least, int most) { return *rc::gen::resize(100, rc::gen::inRange(least, most + 1)); }

/// Its jobs fire at 6, 12 or 18 o'clock, so that they often collide.
Schedule randomSchedule() {
  Schedule schedule{.target = kWebDeployment};
  for (int i = pick(1, 4); i > 0; --i) {
    Job made = job(fmt::format("j{}", i), fmt::format("0 0 {} * * *", pick(1, 3) * 6), pick(0, 9));
    made.runOnce = pick(0, 3) == 0;
    if (pick(0, 2) == 0) made.holdFor = 1h * pick(1, 30);
    schedule.jobs.push_back(made);
  }
  if (pick(0, 1) == 0) schedule.excluded = {kSaturdays};
  return schedule;
}

TEST(DueFirings, DoWhatTheTimelineForetells) {
  EXPECT_TRUE(rc::check([] {
    const Schedule schedule = randomSchedule();
    Snapshot snapshot;
    snapshot.putObjects({named("s", schedule), webDeployment(1)});
    Timeline timeline(snapshot, findZone(""), kStart);
    TrackedSchedule tracked = track(schedule);
    for (Time time = kStart; time < kStart + 96h; time += 6h) {
      std::optional<int64_t> foretold;
      for (const Firing& firing : timeline.next(time + 1s)) {
        if (!firing.skipped()) foretold = firing.size;
      }
      RC_ASSERT(fire(tracked, time).value_or(-1) == foretold.value_or(-1));
    }
  }));
}

TEST(DueFirings, EndDowntimeAtTheSizeThatNoDowntimeWouldHaveGiven) {
  EXPECT_TRUE(rc::check([] {
    const Schedule schedule = randomSchedule();
    const Time end = kStart + 1h * pick(1, 96);
    TrackedSchedule alwaysUp = track(schedule);
    int64_t size = -1;
    for (Time time = kStart; time <= end; time += 6h) size = fire(alwaysUp, time).value_or(size);
    TrackedSchedule wasDown = track(schedule);
    RC_ASSERT(fire(wasDown, end).value_or(-1) == size);
    RC_ASSERT(!fire(wasDown, end).has_value());
  }));
}

}  // namespace
}  // namespace allot::test::objects
