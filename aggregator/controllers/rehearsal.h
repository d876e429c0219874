#pragma once

#include <thread>

#include "aggregator/cluster/cache/state.h"
#include "aggregator/controllers/timetable.h"
#include "aggregator/store/sqlite/database.h"

namespace allot {

/// Records what schedules would have done, where they may not act. It doesn't catch up on what it missed.
class Rehearsal {
 public:
  /// `state` and `db` must outlive it.
  Rehearsal(State& state, history::Database& db);

 private:
  Followed begin(const RulePtr& rule, const Zone& zone, const Followed* known) const;
  void playDue();
  void play(Firing& firing);

  State& state_;
  history::Database& db_;
  Timetable timetable_;
  const Time started_ = now();
  std::jthread thread_;
};

}  // namespace allot
