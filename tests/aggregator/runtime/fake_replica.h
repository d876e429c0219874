#pragma once

#include <string>
#include <vector>

#include "aggregator/runtime/event_recorder.h"
#include "aggregator/runtime/executor.h"
#include "tests/aggregator/runtime/fake_cluster.h"

namespace allot::test {

using Strings = std::vector<std::string>;

/// It starts at 2030-01-07T08:59:00Z, and moves only when it is told to.
class FakeClock : public runtime::Clock {
 public:
  runtime::Instant now() const override { return now_; }
  void advance(Duration duration) {
    now_.wall += duration;
    now_.steady += duration;
  }
  void stepWallClock(Duration duration) { now_.wall += duration; }

 private:
  runtime::Instant now_{.wall = std::chrono::sys_days(std::chrono::January / 7 / 2030) + 8h + 59min,
                        .steady = runtime::SteadyTime(1000h)};
};

/// History in memory.
class FakeJournal : public runtime::Journal {
 public:
  bool diskIsFull = false;
  ByName<std::string> decisions;           ///< By pod, the last action.
  Strings firings;                         ///< Such as "up Succeed 2->10". A size that is not known is a question mark.
  std::vector<history::StoredKill> kills;  ///< Those without an Event, oldest first.

  void write(const runtime::JournalEntries& entries) override;
  bool hasSucceeded(const Firing& firing) override;
  std::vector<history::StoredKill> unannouncedKills(Time from) override;
};

/// What one aggregator gives its controllers, on the test's own thread and with a fake clock.
class FakeReplica {
 public:
  FakeReplica(FakeCluster& cluster, FakeClock& clock);

  bool leads = true;
  FakeJournal journal;
  runtime::EventRecorder events;
  runtime::Executor executor;

  /// Reconciles once, applies what comes of that, and writes the Events. Returns when the controller wants to go on.
  Duration step(runtime::Controller& controller);
  /// Repeats `step` at the times that the controller asks for, until `duration` has passed.
  void run(runtime::Controller& controller, Duration duration);
  /// Makes the controller's last writes, as at an orderly shutdown.
  void finish(runtime::Controller& controller);

 private:
  FakeCluster& cluster_;
  FakeClock& clock_;
};

}  // namespace allot::test
