#pragma once

#include <future>
#include <thread>

#include "aggregator/cluster/cache/caches.h"
#include "aggregator/controllers/clients.h"
#include "aggregator/controllers/event.h"
#include "aggregator/controllers/stored_status.h"
#include "aggregator/controllers/timetable.h"
#include "aggregator/store/sqlite/database.h"

namespace allot {

/// Fires schedules. It keeps how far each has got in the object's status, so a restart, a lost database or a change of
/// leader repeats nothing.
class ScalingController {
 public:
  /// `caches` and `db` must outlive it. It gives `ready` a few seconds to become true first, so that the pods of a
  /// missed firing don't slip past their policy.
  ScalingController(std::shared_ptr<kube::Cluster> cluster, Caches& caches, history::Database& db,
                    std::function<bool()> ready);
  /// Allows a moment to finish the firings that are under way, and to write their status.
  ~ScalingController();

 private:
  using Round = Timetable::Round;
  /// What is kept for a schedule beside its progress.
  struct Books {
    StoredStatus status;
    std::vector<Event> untold;
  };

  void run(const std::stop_token& stop);
  TrackedSchedule begin(const SchedulePtr& schedule, const Zone& zone, const TrackedSchedule* known);
  void fireDue();
  void carryOut(kube::Client& client, Round& round, Time present);
  void noteApplied(Round& round);
  void announce(const Timetable::Outcome& outcome, Time present);
  void saveSome();
  void reportInvalid(const Snapshot& snapshot);

  const std::shared_ptr<kube::Cluster> cluster_;
  Caches& caches_;
  history::Database& db_;
  const std::function<bool()> ready_;
  std::stop_source abort_;
  Clients clients_;
  Timetable timetable_;
  ByName<Books> books_;
  std::set<std::string> unsaved_;
  std::set<std::string> reported_;  ///< UIDs of unusable schedules, each with its error.
  std::chrono::steady_clock::time_point saveAfter_;
  const Time started_ = now();
  std::promise<void> ended_;
  std::jthread thread_;
};

}  // namespace allot
