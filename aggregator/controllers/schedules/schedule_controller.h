#pragma once

#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "aggregator/controllers/schedules/stored_status.h"
#include "aggregator/controllers/schedules/timetable.h"
#include "aggregator/runtime/controller.h"
#include "aggregator/runtime/loop/work_queue.h"

namespace allot {

/// Fires schedules. It keeps how far each has got in the object's status, so a restart, a lost database or a change of
/// leader repeats nothing.
///
/// While schedules can't be watched it scales nothing, since one may have been suspended or edited. A firing that falls
/// due in that time is recorded as failed, and is tried again like any other that failed.
class ScheduleController : public runtime::Controller {
 public:
  /// `journal` must outlive it. It gives `webhookGates` a few seconds from `started` to become true, so that the pods
  /// of a missed firing don't slip past their policy.
  ScheduleController(runtime::Journal& journal, runtime::Instant started, std::function<bool()> webhookGates)
      : journal_(journal), started_(started), webhookGates_(std::move(webhookGates)) {}

  runtime::Reconciled reconcile(const Snapshot& snapshot, runtime::Instant now) override;
  runtime::Reconciled handleResults(const std::vector<runtime::Result>& results, runtime::Instant now) override;
  /// Writes the statuses that are still owed.
  runtime::Reconciled finish(runtime::Instant now) override;

 private:
  void sync(const Snapshot& snapshot, const Index<Schedule>& schedules, Time now);
  TrackedSchedule startTracking(const SchedulePtr& schedule, const Zone& zone, const TrackedSchedule* known, Time now);
  StoredStatus& statusOfSchedule(const TrackedSchedule& tracked);

  runtime::Reconciled fireRounds();
  void fireRound(const runtime::Apply& apply, Timetable::Round& round);
  void refreshRound(const runtime::Apply& apply, Timetable::Round& round);
  runtime::Reconciled concludeRounds(runtime::Instant now);
  void noteApplied(Timetable::Round& round, const Firing& winner);

  runtime::Reconciled saveStatuses(runtime::Instant now);
  void reportInvalidSchedules(runtime::Reconciled& work, const Index<Schedule>& schedules, runtime::Instant now);
  void handleStatusResults(const std::vector<runtime::Result>& results, runtime::Instant now);
  Duration timeUntilWork(runtime::Instant now);

  runtime::Journal& journal_;
  const runtime::Instant started_;
  std::function<bool()> webhookGates_;  ///< Emptied once the wait for it is over.
  Timetable timetable_;
  ByName<StoredStatus> statuses_;  ///< By NAMESPACE/NAME, for each schedule in the timetable.
  runtime::WorkQueue unsaved_{{.first = 1s, .max = 8s}};
  std::vector<Timetable::Round> rounds_;  ///< Those that are being fired.
  Time roundsTime_;
  /// Schedules whose spec can't be used, each as its UID and its error. Those that are not in the queue are reported.
  std::set<std::string> invalid_;
  runtime::WorkQueue unreported_{{.first = 1s, .max = 30s}};
  bool finishing_ = false;
};

}  // namespace allot
