#pragma once

#include <thread>

#include "aggregator/cluster/cache/caches.h"
#include "aggregator/controllers/timetable.h"
#include "aggregator/store/sqlite/database.h"

namespace allot {

/// Records what schedules would have done, where they may not act. It doesn't catch up on what it missed.
class Rehearsal {
 public:
  /// `caches` and `db` must outlive it.
  Rehearsal(Caches& caches, history::Database& db);

 private:
  TrackedSchedule begin(const SchedulePtr& schedule, const Zone& zone, const TrackedSchedule* known) const;
  void playDue();
  void play(Firing& firing);

  Caches& caches_;
  history::Database& db_;
  Timetable timetable_;
  const Time started_ = now();
  std::jthread thread_;
};

}  // namespace allot
