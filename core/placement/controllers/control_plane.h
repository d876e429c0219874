#pragma once

#include <deque>
#include <map>
#include <set>
#include <span>
#include <unordered_map>

#include "core/admission/admit.h"
#include "core/admission/quota.h"
#include "core/model/kinds/domain.h"
#include "core/placement/controllers/replica.h"
#include "core/placement/controllers/room_watch.h"
#include "core/placement/workload_pods.h"

namespace allot {

/// Takes pods the whole way from a controller to a node: through quotas, policies, the scheduler and preemption. Every
/// what-if and the forecast go through it. While it exists, nothing else may change the simulation, and the simulation
/// must be rolled back or dropped before it is.
class ControlPlane {
 public:
  /// Each `seed` chooses differently among equal ways to preempt.
  ControlPlane(const Snapshot& snapshot, Simulation& simulation, Gaps& gaps, uint32_t seed = 0);

  const Snapshot& snapshot() const { return snapshot_; }
  Simulation& simulation() { return simulation_; }
  PolicyScheduler& scheduler() { return scheduler_; }
  QuotaUsage& quotas() { return quotas_; }
  Gaps& gaps() { return gaps_; }

  /// The snapshot's active pods that belong to the workload.
  std::vector<const Pod*> podsOf(const Workload& workload) { return workloadPods_.of(workload); }
  /// The replica of a pod of the snapshot. It is the same each time.
  Replica& adopt(const Pod& pod);
  /// A replica whose pod has yet to be created. `prototype` must outlive this. Without a `name` it gets a made-up one.
  Replica& want(const AdmittedPod& prototype, std::string name = "");
  /// What the pod's controller would create in its place now.
  const AdmittedPod& prototypeLike(const Pod& pod);
  /// From now on, the snapshot's Pending pods that nobody has adopted get the first try at any room that comes free.
  void queueOtherPendingPods();
  /// The same for only these pods of the snapshot.
  void queueOtherPendingPods(std::vector<const Pod*> pods);
  /// Call it after a node has been added to the simulation, removed from it, or given other taints.
  void nodesChanged();

  enum class Preempt { Yes, No };
  /// Creates and schedules each of these that is waiting, in order.
  void start(std::span<Replica* const> replicas, Preempt preempt = Preempt::Yes);
  /// Makes a replica that `start` has just placed Pending again.
  void unschedule(Replica& replica);
  void remove(Replica& replica);
  /// Deletes the pod, and has its controller want another.
  void evict(Replica& replica);

  /// The replicas of the snapshot's pods that have been preempted, and that a controller makes again.
  const std::vector<Replica*>& victims() const { return victims_; }
  /// How many times a pod has got a node or has been deleted. While it stays the same, so does every answer.
  int64_t moves() const { return moves_; }
  int64_t attempts() const { return attempts_; }
  int64_t deletions() const { return deletions_; }
  int64_t preemptions() const { return preemptions_; }
  /// How many pods it holds beside those of the snapshot.
  int64_t podsMade() const { return std::ssize(pods_); }

 private:
  /// Pending pods that are alike, with the next to be tried last.
  struct OtherPending {
    std::vector<const Pod*> pods;
    int64_t deletionsAtLastTry = -1;
    std::optional<RoomWatch> room;  ///< From their second failure on.
  };

  Replica& track(Replica replica);
  void setPod(Replica& replica, Pod pod);
  std::optional<Reason> waitsForEarlierPod(const Pod& evicted);
  bool create(Replica& replica);
  std::optional<Reason> createClaimsOf(const Pod& pod);
  void schedule(Replica& replica, Preempt preempt);
  Decision decide(const Replica& replica);
  void preemptFor(Replica& replica);
  void evictVictim(const Pod& victim, Replica& preemptor);
  bool scheduleOtherPendingPod(const Pod& pod);
  void scheduleOtherPendingPods(int64_t minPriority);
  void noteGapsOfOtherPods(const Replica& replica);
  void watchForRoom(OtherPending& group);
  void noteFreed(const Replica& replica);
  void noteWhatCouldHold(const Replica& replica);

  const Snapshot& snapshot_;
  Simulation& simulation_;
  Gaps& gaps_;
  const uint32_t seed_;
  std::vector<Domain> domains_;
  PolicyScheduler scheduler_;
  QuotaUsage quotas_;
  WorkloadPods workloadPods_{snapshot_};
  std::deque<Replica> replicas_;
  std::deque<Pod> pods_;
  std::unordered_map<const Pod*, Replica*> replicaOf_;
  std::deque<AdmittedPod> prototypes_;
  std::map<const UnadmittedPod*, const AdmittedPod*> prototypeOfTemplate_;
  std::set<std::string> createdClaims_;
  std::vector<Replica*> victims_;

  std::vector<OtherPending> otherPending_;  ///< The highest priority first.
  Gaps gapsOfOtherPods_;

  const Pod* lastWithoutVictims_ = nullptr;  ///< Preemption didn't help this pod after `movesAtLastPreemption_` moves.
  int64_t movesAtLastPreemption_ = 0;
  int64_t moves_ = 0;
  int64_t attempts_ = 0;
  int64_t deletions_ = 0;
  int64_t preemptions_ = 0;
};

}  // namespace allot
