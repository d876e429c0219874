#pragma once

#include "core/plans/consolidate/demands.h"
#include "core/plans/reserves.h"

namespace allot::plans {

/// Tries out choices of nodes that go.
class Examiner {
 public:
  /// The arguments must outlive it.
  Examiner(ClusterModel& model, const CandidateNodes& candidates, const Demands& demands, const Reserves& reserves,
           double headroom)
      : model_(model), candidates_(candidates), demands_(demands), reserves_(reserves), headroom_(headroom) {}

  /// Cordons the nodes, evicts their pods in order, and removes them.
  std::optional<Failure> takeSteps(Trial& trial, const Going& going) const;
  /// The first thing that speaks against the choice.
  std::optional<Reason> objectionTo(const Going& going, Care care);
  /// Keeps more nodes until nothing does. Each time that it must, it also keeps `margin` of the nodes that stay.
  Going mend(Going going, double margin);

  uint32_t trialsOf(const Going& going, Care care) const;
  /// Why `mend` has kept a node, as far as it has.
  const std::map<NodeId, Reason>& reasonsForMending() const { return reasons_; }

 private:
  /// A shortage, and the nodes that could end it.
  struct Lack {
    Shortage shortage;
    const Demands::Pool* pool = nullptr;  ///< Null where any node may.
  };

  std::optional<Lack> lackAfter(Trial& trial, const Going& going) const;
  std::optional<Lack> lackOfHeadroom(const Going& going) const;
  /// Returns whether the trial has held without a change to `going`.
  bool mendInTrial(Going& going, uint32_t seed);
  void keepFor(const Lack& lack, Going& going);
  void keepMost(int64_t nodes, Going& going);
  void keep(NodeId node, const Reason& why, Going& going);

  ClusterModel& model_;
  const CandidateNodes& candidates_;
  const Demands& demands_;
  const Reserves& reserves_;
  const double headroom_;
  std::map<NodeId, Reason> reasons_;
};

}  // namespace allot::plans
