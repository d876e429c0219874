#pragma once

#include <functional>
#include <utility>

#include "aggregator/controllers/schedules/timetable.h"
#include "aggregator/runtime/controller.h"

namespace allot {

/// Records what schedules would have done, where the aggregator may not scale. It doesn't catch up on what it missed.
class DryRunScaler : public runtime::Controller {
 public:
  /// A snapshot with pods is costly, so `wholeSnapshot` is called only when a firing is due.
  DryRunScaler(Time started, std::function<Snapshot()> wholeSnapshot)
      : started_(started), wholeSnapshot_(std::move(wholeSnapshot)) {}

  runtime::Reconciled reconcile(const Snapshot& snapshot, runtime::Instant now) override;

 private:
  TrackedSchedule startTracking(const SchedulePtr& schedule, const Zone& zone, const TrackedSchedule* known,
                                Time now) const;
  void simulate(const Snapshot& snapshot, Firing& firing);

  const Time started_;
  const std::function<Snapshot()> wholeSnapshot_;
  Timetable timetable_;
};

}  // namespace allot
