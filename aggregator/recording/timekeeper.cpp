#include "aggregator/recording/timekeeper.h"

#include <algorithm>
#include <utility>

#include "aggregator/store/records/runs.h"
#include "core/model/notice_codes.h"
#include "shared/base/log.h"

namespace allot {
namespace {

using ClockReading = runtime::ClockGuard::Reading;

constexpr Duration kAskForDateEvery = 1s;
constexpr Duration kSaveBelievedTimeEvery = 1min;
/// What was dated by the wrong clock may still be on its way to the file when the clock is right again.
constexpr int kMendsAfterJump = 3;
constexpr Duration kMendEvery = 2s;

}  // namespace

runtime::ClockGuard::Start startOfClock(history::Database& db, bool hasApiServer) {
  runtime::ClockGuard::Start start{.hasApiServer = hasApiServer};
  db.read([&](history::Database& reader) {
    if (const auto stored = history::readBelievedTime(reader)) start.lastBelieved = stored->last;
  });
  return start;
}

std::optional<Notice> noticeOfClock(const ClockReading& reading) {
  if (!reading.jump || (*reading.jump == 0s && !reading.denied)) return std::nullopt;
  const std::string size = formatDuration(std::chrono::abs(*reading.jump));
  std::string what = fmt::format("has jumped {} {}", size, *reading.jump < 0s ? "back" : "ahead");
  if (!reading.isPresent && reading.denied) {
    what = "disagrees with the API server's";
  } else if (!reading.looksWrong()) {
    what = "is far ahead of the last time in the history, which may only be downtime";
  }
  return Notice{notice::kClockJumped, std::nullopt,
                fmt::format("the aggregator's clock {}; nothing is deleted or scaled by it until the API server's "
                            "clock agrees, or an hour has passed",
                            what)};
}

Timekeeper::Timekeeper(runtime::ClockGuard& guard, history::Database& db, StandingNotices& notices,
                       AskForDate askForDate)
    : guard_(guard), db_(db), notices_(notices), askForDate_(std::move(askForDate)) {
  db_.read([&](history::Database& reader) {
    highest_ = history::readBelievedTime(reader).value_or(history::BelievedTime()).highest;
    if (history::lastHeartbeat(reader) > guard_.read().believed) mendsDue_ = 1;
  });
}

void Timekeeper::askApiServer(const ClockReading& reading, const std::stop_token& stop) {
  const runtime::SteadyTime present = guard_.now().steady;
  if (reading.jump) hasAnswer_ = false;
  if (!askForDate_ || hasAnswer_) return;
  if (asked_ && present - *asked_ < kAskForDateEvery) return;
  try {
    asked_ = present;
    guard_.noteApiServerDate(askForDate_(stop));
    hasAnswer_ = !guard_.read().jump;
    if (hasAnswer_) asked_.reset();
  } catch (const Error& error) {
    log::debug("asking the API server for the time: {}", error.what());
  }
}

void Timekeeper::warn(const ClockReading& reading) {
  const std::optional<Notice> notice = noticeOfClock(reading);
  if (notice && reading.looksWrong()) {
    notices_.set("own clock", *notice);
  } else {
    notices_.clear("own clock");
  }
  const bool isNews = std::exchange(hasWarned_, notice.has_value()) != notice.has_value();
  if (isNews && notice) log::warning("{}", notice->text);
  if (isNews && !notice) log::info("the aggregator's clock is believed again");
}

void Timekeeper::mendAndSave(const ClockReading& reading) {
  const runtime::SteadyTime steady = guard_.now().steady;
  // Where the API server is no witness, it may be today's clock that is wrong, and not the one of those records.
  const bool mends = mendsDue_ > 0 && (reading.confirmed || reading.believed >= highest_);
  if (saved_ && steady - *saved_ < (mends ? kMendEvery : kSaveBelievedTimeEvery)) return;
  saved_ = steady;
  const Time highest = reading.confirmed ? reading.believed : std::max(highest_, reading.believed);
  db_.transact([&] {
    // The time is taken under the writer's lock, so that no rightly dated record is later.
    const Time present = guard_.read().believed;
    history::lowerFutureHorizons(db_, present);
    if (mends) history::redateFutureRecords(db_, present);
    history::saveBelievedTime(db_, {reading.believed, highest});
  });
  highest_ = highest;
  if (mends) --mendsDue_;
}

void Timekeeper::run(const std::stop_token& stop) {
  ClockReading reading = guard_.read();
  // A jump that is plainly no downtime is told at once, since the API server may take long to answer.
  if (reading.looksWrong()) warn(reading);
  if (reading.jump) saved_.reset();
  askApiServer(reading, stop);
  reading = guard_.read();
  warn(reading);
  if (std::exchange(setbacks_, reading.setbacks) != reading.setbacks) {
    mendsDue_ = kMendsAfterJump;
    saved_.reset();
  }
  if (!reading.jump) mendAndSave(reading);
}

}  // namespace allot
