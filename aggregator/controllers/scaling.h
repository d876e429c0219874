#pragma once

#include <thread>

#include "aggregator/controllers/clients.h"
#include "aggregator/controllers/event.h"
#include "aggregator/history/database.h"
#include "aggregator/scaling/due.h"
#include "aggregator/sources/state.h"

namespace allot {

/// Fires schedules. It keeps how far each has got in the object's status, so a restart or a lost database repeats
/// nothing. Without a cluster to act on, it only records what it would have done.
class ScalingController {
 public:
  /// `cluster` is null unless it may act. `state` and `db` must outlive it. It gives `ready` a few seconds to
  /// become true first, so that the pods of a missed firing don't slip past their policy.
  ScalingController(std::shared_ptr<kube::Cluster> cluster, State& state, history::Database& db,
                    std::function<bool()> ready);

 private:
  struct Tracked {
    Followed followed;
    std::vector<Event> untold;
  };
  struct Target {
    std::vector<Followed*> schedules;
    Time due = Time::max();
    Duration pause{};  ///< Before the next try of a failed firing.
  };
  struct Round {
    Target* target;
    std::vector<Firing> firings;
    Firing* winner = nullptr;
    bool applied = false;  ///< By an earlier run, which didn't get to write the status.
    std::string failure;
  };

  struct Outcome {
    const Firing* firing;
    std::string result, message;
  };

  void run(const std::stop_token& stop);
  void sync(const Snapshot& snapshot);
  void fire(Clients& clients, Time present);
  void rehearse(Firing& firing, Followed& followed);
  void conclude(Round& round, Time present, std::vector<Outcome>& outcomes);
  void save(Clients& clients);
  void reportInvalid(kube::Client& client);
  Tracked& trackedOf(const Firing& firing) { return tracked_.at(firing.rule->meta.key()); }
  static Time dueOf(const Target& target);

  std::shared_ptr<kube::Cluster> cluster_;
  State& state_;
  history::Database& db_;
  std::function<bool()> ready_;
  std::shared_ptr<const Rules> rules_;
  ByName<Tracked> tracked_;
  ByName<Target> targets_;
  Time soonest_ = Time::max();
  std::set<std::string> unsaved_;
  std::set<std::string> reported_;  ///< UIDs of unusable schedules, each with its error.
  Time saveAfter_;
  const Time started_ = now();
  std::jthread thread_;
};

}  // namespace allot
