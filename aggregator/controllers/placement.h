#pragma once

#include <atomic>

#include "aggregator/controllers/clients.h"
#include "aggregator/controllers/scribe.h"
#include "aggregator/store/records/decisions.h"
#include "core/placement/enforcement.h"

namespace allot {

/// Releases gated pods into their subsets. It decides on one thread, and sends the patches concurrently.
///
/// All that it needs is in the cluster, in the pods' annotations, so a restart loses nothing.
class PlacementController {
 public:
  struct Options {
    bool replace = false;  ///< Whether it may delete a waiting pod to have it placed in another subset.
    bool vendors = false;
  };

  /// `caches` and `db` must outlive it.
  PlacementController(std::shared_ptr<kube::Cluster> cluster, Caches& caches, history::Database& db, Options options);

  /// Whether a pod that is gated now will be seen to soon. Thread-safe.
  bool keepsUp() const;

 private:
  struct Write {
    const Pod* pod;
    http::Request request;
    std::optional<history::PodDecision> decision;
    http::Response response;  ///< Status 0 where none came.
  };

  void run(const std::stop_token& stop);
  /// Returns whether there is more to do at once.
  bool pass();
  Snapshot withOwnWrites(Snapshot snapshot);
  void noteHeld(const PlacementActions& orders, Time time);
  void addReplacements(const PlacementActions& orders, Time time, std::vector<Write>& writes);
  void sendAll(std::vector<Write>& writes);
  void settle(const std::vector<Write>& writes);
  /// Placement goes on when history can't be written.
  void record(const std::function<void()>& work);

  std::shared_ptr<kube::Cluster> cluster_;
  Caches& caches_;
  history::Database& db_;
  const Options options_;
  Scribe scribe_;
  std::optional<Clients> clients_;
  /// By UID, pods as our own writes left them, until the watch shows as much: that keeps their slots taken.
  struct Written {
    std::vector<std::string> before;  ///< The versions that were written to.
    PodPtr pod;                       ///< Null while we don't know whether the write landed.
  };
  ByName<Written> written_;
  ByName<std::string> held_;  ///< By UID, what a held pod was last told.
  ByName<Time> passedOver_;   ///< Until when.
  ByName<Time> refused_;      ///< By UID, when the API server last refused a write to a pod.
  struct Rounds {
    Time last;
    Duration pause{};
  };
  ByName<Rounds> replaced_;  ///< By workload.
  std::atomic<std::chrono::steady_clock::time_point> caughtUp_{};
  std::jthread thread_;
};

}  // namespace allot
