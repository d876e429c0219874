#pragma once

#include "core/placement/controllers/control_plane.h"
#include "core/placement/what_if/node_template.h"
#include "core/plans/model.h"
#include "core/plans/steps.h"

namespace allot::plans {

/// A pod that gets no node.
struct Failure {
  const Pod* pod = nullptr;  ///< Of the snapshot.
  Reasons reasons;
  uint32_t seed = 0;

  /// With the pod's key as its subject.
  Reason asReason() const;
};

/// One way in which the cluster could carry steps out. As the script does, it takes one step at a time, and waits for
/// each pod to get its node. It allows no preemption. When it ends, the model is as it was.
class Trial {
 public:
  /// With a `seed` other than 0, it makes the scheduler's random choices in one of the possible ways. `rivals` are the
  /// Pending pods that take whatever room they can get.
  Trial(ClusterModel& model, uint32_t seed, std::vector<const Pod*> rivals);
  Trial(Trial&&) = delete;
  ~Trial();

  ClusterModel& model() { return model_; }
  ControlPlane& plane() { return plane_; }
  uint32_t seed() const { return seed_; }

  void cordon(NodeId node);
  /// It is no step, because a plan has none for it.
  void uncordon(NodeId node);
  /// `number` is as for NodeTemplate::addOne.
  NodeId add(const NodeTemplate& like, int64_t& number);
  void remove(NodeId node);
  /// `pod` is on a node now.
  std::optional<Failure> evict(const Pod& pod);
  /// Has the scheduler try a pod that has no node: a Pending one, or an evicted one whose replacement is.
  std::optional<Failure> start(const Pod& pod);
  /// Starts each of ClusterModel::aboutToStart, and returns those that fail.
  std::vector<Failure> startThoseAboutTo();
  /// Leaves a terminating copy of a pod on its node.
  const Pod& leaveTerminating(const Pod& pod, NodeId node);
  /// The steps from now on belong to this wave.
  void beginWave(int64_t wave) { wave_ = wave; }

  std::vector<Step> steps() const;
  /// The pods of the snapshot that it has evicted.
  std::vector<const Pod*> evicted() const;
  std::optional<CostChange> costChange() const;
  /// The cluster as it is now.
  Snapshot snapshot() const;

 private:
  struct TakenStep {
    Step::Action action;
    NodeId node;
    std::optional<int64_t> wave;
    const Pod* pod = nullptr;
    std::optional<NodeId> to;
    const NodeTemplate* like = nullptr;
  };

  std::optional<Failure> schedule(Replica& replica);
  bool wouldFailItsJob(const Pod& pod);

  ClusterModel& model_;
  Simulation& simulation_;
  const uint32_t seed_;
  Simulation::Checkpoint before_;
  ControlPlane plane_;
  std::deque<Pod> pods_;
  std::map<NodeId, NodePtr> beforeCordon_;
  std::map<const Workload*, int64_t> evictionsByJob_;
  std::vector<TakenStep> steps_;
  std::optional<int64_t> wave_;
};

/// Takes a plan's steps, and returns the first pod that gets no node.
using Procedure = std::function<std::optional<Failure>(Trial&)>;

enum class Care { Quick, Full };
/// In how many ways a plan that places so many pods is tried. Small plans get hundreds, and the largest get two.
uint32_t trialsFor(int64_t pods, Care care);
/// Empty where `procedure` holds in each trial.
std::optional<Failure> firstFailure(ClusterModel& model, const Procedure& procedure, uint32_t trials,
                                    const std::vector<const Pod*>& rivals);

/// Writes the steps of a procedure that has held into `plan`. It runs on a new model, so that the plan has only the
/// gaps that these steps depend on.
void writeSteps(const Snapshot& snapshot, const Procedure& procedure, const std::vector<const Pod*>& rivals,
                StepPlan& plan);

}  // namespace allot::plans
