#pragma once

#include "core/plans/consolidate/candidates.h"

namespace allot::plans {

/// Some pods can run only on some nodes, so those of them that stay must have enough of each resource between them.
struct Demand {
  size_t pool = 0;  ///< Among `Demands::pools`.
  std::string resource;
  double amount = 0;           ///< What the nodes that are no candidates leave for the candidates to give.
  std::vector<double> supply;  ///< By candidate.
  bool includesHeadroom = false;
};

/// The sums that a choice of nodes must meet. They rule out most choices without a simulation.
class Demands {
 public:
  struct Pool {
    std::vector<bool> hasNode;  ///< By NodeId.
    /// False for a zone in which pods are merely likely to stay. Such a demand guides the search, and proves nothing.
    bool isCertain = true;
  };

  /// Both must outlive it.
  Demands(ClusterModel& model, const CandidateNodes& candidates, double headroom);

  const std::vector<Pool>& pools() const { return pools_; }
  const std::vector<Demand>& all() const { return demands_; }

  /// By demand, how much more than it asks for is left.
  std::vector<double> slackWith(const Going& going) const;
  /// A certain demand that would not be met if this candidate went too, and perhaps another stayed instead.
  const Demand* brokenByGoing(const std::vector<double>& slack, size_t candidate,
                              std::optional<size_t> staying = {}) const;
  /// Why the candidate stays, for a result of `brokenByGoing`.
  Reason reasonOf(const Demand& demand, const Node& node) const;
  /// The fewest nodes and the least price that must stay.
  LowerBound lowerBound() const;

 private:
  struct PodClass {
    Pool pool;
    ByName<double> requests;  ///< Of its pods on candidates.
  };

  std::vector<PodClass> classifyPods();
  void addDemands(const Pool& pool, const ByName<double>& requests);

  ClusterModel& model_;
  const CandidateNodes& candidates_;
  const double headroom_;
  std::vector<Pool> pools_;
  std::vector<Demand> demands_;
};

}  // namespace allot::plans
