#include "aggregator/controllers/schedules/dry_run_scaler.h"

#include <algorithm>
#include <vector>

namespace allot {

runtime::Reconciled DryRunScaler::reconcile(const Snapshot& snapshot, runtime::Instant now) {
  const auto start = [&](const SchedulePtr& schedule, const Zone& zone, const TrackedSchedule* known) {
    return startTracking(schedule, zone, known, now.wall);
  };
  // It changes nothing in the cluster, so it may go by the schedules that it has seen.
  timetable_.sync(snapshot, snapshot.all<Schedule>().seenSoFar(), start);
  timetable_.forgetFuture(now.wall);
  runtime::Reconciled work;
  std::vector<Timetable::Round> rounds = timetable_.roundsDue(now.wall);
  if (!rounds.empty()) {
    const Snapshot whole = wholeSnapshot_();
    for (Timetable::Round& round : rounds) {
      if (Firing* winner = round.winner()) simulate(whole, *winner);
      for (const FiringOutcome& outcome : timetable_.conclude(round, "DryRun", now.wall))
        work.records.firings.push_back(outcome.record(now.wall));
    }
  }
  work.requeueAfter = timetable_.timeUntilDue(now.wall);
  return work;
}

TrackedSchedule DryRunScaler::startTracking(const SchedulePtr& schedule, const Zone& zone, const TrackedSchedule* known,
                                            Time now) const {
  const Time created = std::max(started_, intervalStartOf(*schedule, started_));
  TrackedSchedule tracked = known != nullptr ? trackSchedule(schedule, zone, known->progress, now)
                                             : trackSchedule(schedule, zone, schedule->progress, created);
  for (auto& job : tracked.progress.jobs) job.second.since = std::max(job.second.since, started_);
  return tracked;
}

/// What the snapshot lacks stays unknown in the record.
void DryRunScaler::simulate(const Snapshot& snapshot, Firing& firing) {
  const Schedule& schedule = *firing.schedule;
  Gaps gaps;
  const ScaleTargets targets(snapshot, gaps);
  const TargetRef* workload = targets.workloadBehind(schedule);
  if (workload == nullptr) return;
  firing.before.replicas = targets.replicasOf(schedule.meta.ns, *workload);
  if (schedule.target.kind == Hpa::kKind)
    firing.before.hpa = targets.findHpa(schedule.meta.ns, schedule.target.name)->bounds;
  std::optional<Headroom>* headroom =
      schedule.keepHeadroom ? &timetable_.scheduleOf(firing).progress.headroom : nullptr;
  firing.after = scaleTo(firing.before, firing.size, headroom);
}

}  // namespace allot
