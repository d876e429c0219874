#pragma once

#include <deque>
#include <set>
#include <vector>

#include "core/placement/advice/changes.h"
#include "core/scheduler/simulation.h"

namespace allot {

/// Applies changes to a copy of a pod and to a simulation, and then says what still keeps the pod off one node. The
/// simulation is as it was once the trial has ended.
class Trial {
 public:
  Trial(const Snapshot& snapshot, Simulation& simulation, const PodToPlace& pod, NodeId node);
  Trial(Trial&&) = delete;
  ~Trial() { before_.rollback(); }

  /// False where the change can't be made, as when a LimitRange forbids it. The trial is then of no more use.
  bool apply(const ProposedChange& change);
  std::vector<Obstacle> obstacles();
  /// The pod with the changes so far.
  const Pod& pod() const { return pod_; }

 private:
  bool make(const change::LowerRequest& it);
  bool make(const change::FreeRoom& it);
  bool make(const change::Tolerate& it);
  bool make(const change::Uncordon& it);
  bool make(const change::RepairNode& it);
  bool make(const change::CorrectLabel& it);
  bool make(const change::DropRequirements& it);
  bool make(const change::UseDefaultScheduler& it);
  bool make(const change::MovePods& it);
  bool make(const change::ChangeHostPorts& it);
  bool make(const change::RelaxSpread& it);
  bool make(const change::RelaxAffinity& it);
  bool make(const change::RelaxAntiAffinity& it);
  bool make(const change::RelaxAntiAffinityOf& it);
  bool make(const change::FollowRemedy& it);
  bool make(const change::AddNode& it);

  /// Gives the pod a copy of its constraints, for the caller to change.
  Constraints& ownConstraints();
  /// Lowers what the pod takes of a node, and leaves its containers as they are.
  void discount(const std::string& resource, Amount amount);

  const Snapshot& snapshot_;
  Simulation& simulation_;
  Pod pod_;
  NodeId node_;
  std::set<Reason> lifted_;
  std::deque<Pod> madePods_;  ///< The simulation points to these until it is rolled back.
  Simulation::Checkpoint before_;
};

}  // namespace allot
