#include "aggregator/controllers/rehearsal.h"

#include "aggregator/store/records/firings.h"
#include "core/scaling/timeline.h"
#include "shared/base/log.h"
#include "shared/base/wait.h"

namespace allot {

Rehearsal::Rehearsal(Caches& caches, history::Database& db) : caches_(caches), db_(db) {
  thread_ = std::jthread([this](const std::stop_token& stop) {
    for (Duration pause{}; sleepFor(pause, stop);) {
      try {
        timetable_.sync(caches_.snapshotOfObjects(), std::bind_front(&Rehearsal::begin, this));
        playDue();
        pause = timetable_.pause();
      } catch (const std::exception& error) {
        log::warning("rehearsing schedules: {}", error.what());
        pause = 1s;
      }
    }
  });
}

TrackedSchedule Rehearsal::begin(const SchedulePtr& schedule, const Zone& zone, const TrackedSchedule* known) const {
  TrackedSchedule followed = known != nullptr ? trackSchedule(schedule, zone, known->progress, now())
                                              : trackSchedule(schedule, zone, schedule->progress,
                                                              std::max(started_, intervalStartOf(*schedule, started_)));
  for (auto& job : followed.progress.jobs) job.second.since = std::max(job.second.since, started_);
  return followed;
}

void Rehearsal::playDue() {
  const Time present = now();
  std::vector<Timetable::Round> rounds = timetable_.roundsDue(present);
  std::vector<Timetable::Outcome> news;
  for (Timetable::Round& round : rounds) {
    if (Firing* winner = round.winner()) play(*winner);
    timetable_.conclude(round, "DryRun", present, news);
  }
  if (news.empty()) return;
  db_.transact([&] {
    for (const auto& it : news) history::saveFiring(db_, history::recordOf(*it.firing, it.result, it.message, now()));
  });
}

void Rehearsal::play(Firing& firing) {
  const Snapshot snapshot = caches_.snapshot();
  Gaps gaps;
  const ScaleTargets targets(snapshot, gaps);
  const TargetRef* workload = targets.workloadBehind(*firing.schedule);
  if (workload == nullptr) return;
  firing.before.replicas = targets.replicasOf(firing.schedule->meta.ns, *workload);
  if (const TargetRef& target = firing.schedule->target; target.kind == kHpaKind)
    firing.before.hpa = targets.findHpa(firing.schedule->meta.ns, target.name)->bounds;
  firing.after = scaleTo(firing.before, firing.size,
                         firing.schedule->keepHeadroom ? &timetable_.of(firing).progress.headroom : nullptr);
}

}  // namespace allot
