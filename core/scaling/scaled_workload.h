#pragma once

#include "core/placement/controllers/control_plane.h"

namespace allot {

/// A workload that schedules scale, as a forecast has it so far. A change of size moves only the pods that it adds or
/// removes.
class ScaledWorkload {
 public:
  /// `pods` are those that it has now. `plane` must outlive it.
  ScaledWorkload(ControlPlane& plane, const Workload& workload, const std::vector<const Pod*>& pods, int64_t replicas,
                 Notices& notes);
  ScaledWorkload(ScaledWorkload&&) = delete;

  /// Does nothing to a workload that has no more than `replicas`.
  void scaleIn(int64_t replicas);
  /// Tries its Pending pods again, and creates pods until it has `replicas` or the API server refuses one.
  void scaleOut(int64_t replicas);
  /// Counts those of its pods that have been preempted as Pending. Returns whether there were any.
  bool noticePreemptions();

  int64_t replicas() const { return replicas_; }
  const Pod& prototype() const { return prototype_.pod; }
  const Policy* policy() const { return policy_; }
  const std::vector<Replica*>& running() const { return running_; }
  const std::vector<Replica*>& pending() const { return pending_; }
  /// Why it has fewer pods than replicas. Empty where it has them all.
  const Reasons& refusals() const { return refusals_; }

 private:
  int64_t pods() const { return std::ssize(running_) + std::ssize(pending_); }
  void sortForScaleIn();
  Replica& nextReplica();

  ControlPlane& plane_;
  AdmittedPod prototype_;
  const Policy* policy_;
  std::optional<int64_t> firstOrdinal_;  ///< Only a StatefulSet has one.
  int64_t replicas_;
  std::vector<Replica*> running_;  ///< Within one subset, the last is scaled in first.
  std::vector<Replica*> pending_;
  std::vector<Replica*> unused_;  ///< Those that it has made and scaled in, and can use again.
  Reasons refusals_;
  int64_t deletionsAtLastTry_ = -1;
};

}  // namespace allot
