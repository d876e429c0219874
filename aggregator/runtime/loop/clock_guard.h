#pragma once

#include <mutex>
#include <optional>

#include "aggregator/runtime/loop/clock.h"

namespace allot::runtime {

/// Decides whether to believe the machine's clock. It believes a jump once the API server's `Date` agrees, or once the
/// jump has lasted an hour. Until then it counts on from the last time that it believed. Thread-safe.
class ClockGuard final : public Clock {
 public:
  struct Start {
    std::optional<Time> lastBelieved;  ///< By the last run on this history file.
    bool hasApiServer = false;
  };
  /// `machine` must outlive it.
  ClockGuard(const Clock& machine, Start start);

  struct Reading {
    /// The best guess, for dating records. A jump forward is mostly right, so this follows one that nothing denies.
    Time likely;
    /// This much time has passed for certain. Whatever can't be undone goes by it.
    Time believed;
    /// False after a start, while `believed` is only a lower bound, because the downtime is not known.
    bool isPresent = true;
    /// How far the machine's clock is ahead of `believed`. It is empty while the clock is believed, and 0 where
    /// there is no earlier time to compare it with.
    std::optional<Duration> jump;
    bool denied = false;     ///< The API server disagrees with the jump.
    bool confirmed = false;  ///< The API server has agreed with the clock since the last jump.
    int64_t setbacks = 0;    ///< How often a time that was likely has turned out to be too late.

    /// Whether downtime alone can't explain it.
    bool looksWrong() const { return jump && (isPresent || denied || *jump < 0s); }
  };
  Reading read() const;
  /// Its wall clock is the `believed` time.
  Instant now() const override;

  /// Takes the `Date` of an answer that the API server has just given. It is empty where the answer had none.
  void noteApiServerDate(std::optional<Time> date);

 private:
  /// A clock is held as the time that it would have shown when the steady clock began.
  struct Doubt {
    Time origin;
    Time latestOrigin;  ///< Of all the jumps since the clock was last believed.
    SteadyTime since;
    std::optional<Time> witness;  ///< The API server's clock, where it disagrees.
  };
  struct State {
    Time origin;
    bool isPresent = false;
    bool confirmed = false;
    std::optional<Doubt> doubt;
    int64_t setbacks = 0;
  };
  void believe(Time origin, bool confirmed) const;
  void update(Instant machine) const;

  const Clock& machine_;
  mutable std::mutex mutex_;
  mutable State state_;
  const bool hasPast_;
};

/// The clocks of the machine itself, which no guard has corrected.
const Clock& machineClock();

}  // namespace allot::runtime
