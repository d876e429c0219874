#pragma once

#include "core/model/kinds/domain.h"
#include "core/placement/advice/ranking.h"
#include "core/placement/policy_scheduler.h"
#include "core/placement/why/explanation.h"

namespace allot {

/// Explains pods that have no node, all on one simulation. Each answer has the gaps of its own pod, but not yet those
/// of the snapshot's notices.
class Explainer {
 public:
  enum class Depth {
    Cause,   ///< Only the cause and the summary.
    Advice,  ///< Also the details and the change.
    Nodes,   ///< Also every node.
  };

  /// `snapshot` must outlive it.
  explicit Explainer(const Snapshot& snapshot);
  Explainer(Explainer&&) = delete;

  /// Changes nothing.
  Explanation explain(const Pod& pod, Depth depth);
  /// Gives the pod its node, so that later pods find that room taken. Empty where the pod can't run. `pod` must outlive
  /// this.
  std::optional<Explanation> place(const Pod& pod);

  const Policy* policyFor(const Pod& pod) const { return scheduler_.policyFor(pod); }

 private:
  /// The pod within the subset that it is to be tried in.
  struct Attempt {
    Decision decision;
    ConstraintsPtr constraints;
    std::optional<Decision> assumed;  ///< Where its policy counted it before the attempt.

    bool hasNoSubset() const { return decision.policy != nullptr && !decision.subset; }
  };
  struct Room {
    NodeId node = 0;
    std::vector<const Pod*> victims;
    bool victimsAreLeaving = false;  ///< It has preempted them already.
  };

  Attempt begin(const Pod& pod);
  std::optional<Room> roomByPreemption(const PodToPlace& pod);
  void explainNodes(const PodToPlace& pod, bool mayBePlaced, Depth depth, Explanation& explanation);
  void addPreemption(const Room& room, Explanation& explanation) const;
  void addAdvice(const PodToPlace& pod, std::vector<RankedNode>& nodes, Explanation& explanation);
  void addNodes(const PodToPlace& pod, std::vector<RankedNode> nodes, Explanation& explanation) const;
  void addSchedulerGaps(const Pod& pod, Explanation& explanation);

  const Snapshot& snapshot_;
  Gaps gaps_;  ///< The plugins write to it. It is set back to `commonGaps_` for each pod.
  Simulation simulation_;
  PolicyScheduler scheduler_;
  Gaps commonGaps_;
  std::vector<Domain> domains_;
};

/// The one node that a DaemonSet's pod is made for. Empty for other pods.
std::string pinnedNodeOf(const Pod& pod);

}  // namespace allot
