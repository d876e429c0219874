#include "aggregator/runtime/loop/clock_guard.h"

#include <gtest/gtest.h>

#include "tests/aggregator/runtime/fake_replica.h"

namespace allot::test {
namespace {

constexpr Duration kFortyDays = 40 * 24h;

/// A machine whose clock may be wrong, beside the true time.
class GuardedMachine {
 public:
  /// Without `downtime` the history file is new.
  GuardedMachine(std::optional<Duration> downtime, Duration wrongBy, bool hasApiServer) {
    machine_.stepWallClock(wrongBy);
    guard_.emplace(machine_, runtime::ClockGuard::Start{
                                 downtime ? std::optional(truth_.now().wall - *downtime) : std::nullopt, hasApiServer});
  }
  GuardedMachine& jump(Duration by) {
    machine_.stepWallClock(by);
    guard_->read();
    return *this;
  }
  GuardedMachine& wait(Duration duration) {
    machine_.advance(duration);
    truth_.advance(duration);
    return *this;
  }
  GuardedMachine& ask(Duration apiServerWrongBy = 0s) {
    guard_->noteApiServerDate(truth_.now().wall + apiServerWrongBy);
    return *this;
  }
  /// How far the believed and the likely time are from the truth, and what the guard makes of the clock.
  std::string state() const {
    const runtime::ClockGuard::Reading reading = guard_->read();
    const auto hoursOff = [&](Time time) { return std::clamp<int64_t>((time - truth_.now().wall) / 1h, -9999, 9999); };
    return fmt::format("{} {} {}{}", hoursOff(reading.believed), hoursOff(reading.likely),
                       reading.looksWrong() ? "wrong"
                       : reading.jump       ? "doubted"
                                            : "believed",
                       reading.isPresent ? "" : ", holds");
  }

 private:
  FakeClock truth_, machine_;
  std::optional<runtime::ClockGuard> guard_;
};

TEST(ClockGuard, JudgesJumpsWhileItRuns) {
  const auto running = [] { return GuardedMachine(1min, 0s, true); };
  EXPECT_EQ(running().state(), "0 0 believed");
  EXPECT_EQ(running().jump(20s).state(), "0 0 believed");
  EXPECT_EQ(running().jump(kFortyDays).wait(59min).state(), "0 960 wrong");
  EXPECT_EQ(running().jump(kFortyDays).wait(4s).jump(-kFortyDays).state(), "0 0 believed");
  EXPECT_EQ(running().jump(kFortyDays).ask().state(), "0 0 wrong");
  EXPECT_EQ(running().jump(kFortyDays).ask(kFortyDays).state(), "960 960 believed");
  EXPECT_EQ(running().jump(kFortyDays).wait(1h).state(), "960 960 believed");
  EXPECT_EQ(running().jump(kFortyDays).wait(50min).jump(kFortyDays).wait(50min).state(), "0 1920 wrong");
  EXPECT_EQ(running().jump(-kFortyDays).state(), "0 0 wrong");
  EXPECT_EQ(running().jump(10min).ask().state(), "0 0 wrong");
  EXPECT_EQ(running().ask(kFortyDays).state(), "0 0 believed") << "the API server's word alone moves nothing";
}

TEST(ClockGuard, TellsDowntimeFromAWrongClock) {
  EXPECT_EQ(GuardedMachine(48h, 0s, true).state(), "-48 0 doubted, holds");
  EXPECT_EQ(GuardedMachine(48h, 0s, true).ask().state(), "0 0 believed");
  EXPECT_EQ(GuardedMachine(48h, 0s, false).wait(1h).state(), "0 0 believed");
  EXPECT_EQ(GuardedMachine(1min, kFortyDays, false).state(), "0 960 doubted, holds");
  EXPECT_EQ(GuardedMachine(1min, kFortyDays, false).jump(-kFortyDays).state(), "0 0 believed");
  EXPECT_EQ(GuardedMachine(1min, kFortyDays, true).ask().state(), "0 0 wrong");
  EXPECT_EQ(GuardedMachine(48h, kFortyDays, true).ask().state(), "0 960 wrong, holds");
  EXPECT_EQ(GuardedMachine(1min, -kFortyDays, false).state(), "0 0 wrong, holds");
}

TEST(ClockGuard, AsksForAWitnessOnANewFileToo) {
  EXPECT_EQ(GuardedMachine(std::nullopt, 0s, false).state(), "0 0 believed");
  EXPECT_EQ(GuardedMachine(std::nullopt, 0s, true).state(), "-9999 0 doubted, holds");
  EXPECT_EQ(GuardedMachine(std::nullopt, 5min, true).ask().state(), "0 0 believed");
  EXPECT_EQ(GuardedMachine(std::nullopt, 72h, true).ask().state(), "0 72 wrong, holds");
}

}  // namespace
}  // namespace allot::test
