#pragma once

#include <functional>

#include "aggregator/cluster/cache/standing_notices.h"
#include "aggregator/runtime/loop/clock_guard.h"
#include "aggregator/store/maintenance/believed_time.h"

namespace allot {

runtime::ClockGuard::Start startOfClock(history::Database& db, bool hasApiServer);

/// Says why the machine's clock is not believed. It is empty while the clock is.
std::optional<Notice> noticeOfClock(const runtime::ClockGuard::Reading& reading);

/// Looks after a guard: it asks for a witness, warns, stores the believed time, and mends what a wrong clock has left
/// in the file. For one thread. Its arguments must outlive it.
class Timekeeper {
 public:
  /// Gives the `Date` of an answer of the API server, and throws if there is no answer. It is null without a cluster.
  using AskForDate = std::function<std::optional<Time>(const std::stop_token&)>;
  Timekeeper(runtime::ClockGuard& guard, history::Database& db, StandingNotices& notices, AskForDate askForDate);

  /// Call it several times a second.
  void run(const std::stop_token& stop);

 private:
  void askApiServer(const runtime::ClockGuard::Reading& reading, const std::stop_token& stop);
  void warn(const runtime::ClockGuard::Reading& reading);
  void mendAndSave(const runtime::ClockGuard::Reading& reading);

  runtime::ClockGuard& guard_;
  history::Database& db_;
  StandingNotices& notices_;
  const AskForDate askForDate_;
  Time highest_;
  int64_t setbacks_ = 0;
  int mendsDue_ = 0;
  bool hasAnswer_ = false;  ///< The API server has answered since the start or the last jump.
  bool hasWarned_ = false;
  std::optional<runtime::SteadyTime> asked_, saved_;
};

}  // namespace allot
