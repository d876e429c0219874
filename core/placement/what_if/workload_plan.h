#pragma once

#include <deque>

#include "core/placement/controllers/controller.h"
#include "core/placement/controllers/prototype.h"
#include "core/placement/what_if/listing.h"
#include "core/placement/what_if/replicas.h"

namespace allot {

/// One workload of a change, from its manifest to its item of the answer. Its arguments must outlive it.
class WorkloadPlan {
 public:
  /// Adopts the workload's pods, and changes nothing yet. `podsLeft` is how many more pods the request may place.
  WorkloadPlan(ControlPlane& plane, const Workload& workload, const Change& change, const PlanOptions& options,
               ReplicaCounts& replicaCounts, int64_t& podsLeft);
  WorkloadPlan(WorkloadPlan&&) = delete;

  bool isDaemonSet() const { return workload_.meta.kind == "DaemonSet"; }
  /// Lets its controller go on, unless no pod has moved since the last time.
  void reconcile();
  bool choseAtRandom() const;
  Placement finish(Listing& listing);

 private:
  ControllerSpec specOf(const Workload::Task& task, const Workload* live, ReplicaCounts& replicaCounts);
  void chooseStrategy(ControllerSpec& spec, Prototype& prototype);
  void refuseObject(const Reason& why, ControllerSpec& spec, Prototype& prototype);
  std::optional<Reason> refusalOfObject(const Workload* live, const Prototype& prototype);
  void takeFromLimit(int64_t pods);
  void explain();
  void addWhileTheyFit(Controller& controller, const AdmittedPod& prototype);
  void describeRollout(const Controller& controller);

  ControlPlane& plane_;
  const Workload& workload_;
  const Change& change_;
  const PlanOptions& options_;
  int64_t& podsLeft_;
  Placement placement_;
  std::vector<const Pod*> pods_;
  std::deque<Prototype> prototypes_;  ///< By task.
  std::vector<std::unique_ptr<Controller>> controllers_;
  std::optional<Reason> refusal_;  ///< Why the API server would refuse the workload itself.
  std::optional<int64_t> movesAtLastTry_;
};

}  // namespace allot
