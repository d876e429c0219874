#pragma once

#include <deque>

#include "core/plans/eviction_order.h"
#include "core/plans/holds.h"

namespace allot::plans {

struct Evictions {
  std::vector<const Pod*> pods;  ///< In the order in which they go.
  std::set<NodeId> cleared;      ///< The nodes on which they make room for the Pending pods.
};

/// Finds pods whose eviction makes room for Pending pods, one after another. An evicted pod may need room made too.
class VictimSearch {
 public:
  /// Whether the real scheduler would do what the search has in mind.
  using Accept = std::function<bool(const Evictions&)>;

  /// Both must outlive it.
  VictimSearch(const Snapshot& snapshot, Gaps& gaps);

  /// Adds the fewest evictions that give this pod a node too. Returns whether there are any.
  bool makeRoomFor(const Pod& pod, const Accept& accept);
  const Evictions& evictions() const { return evictions_; }
  /// No fewer evictions make room for the first pod.
  int64_t fewestForFirstPod() const { return fewestForFirstPod_.value_or(0); }
  /// Whether it has given up before it had tried everything.
  bool wasCutShort() const { return wasCutShort_; }
  /// What keeps the pod off each node as things are.
  Reasons whyNoNode(const Pod& pod);

 private:
  /// The pods that need a node, with the next one last.
  struct Need {
    const Pod* pod;
    int depth;  ///< 0 for a Pending pod, 1 for its victims, and 2 for theirs.
  };
  using Needs = std::vector<Need>;
  /// An attempt to make room for one pod on one node.
  struct Attempt {
    Need need;
    NodeId node;
    std::vector<const Pod*> candidates;  ///< The largest first.
    Needs others;
    std::vector<const Pod*> victims;
  };

  bool placeAll(Needs needs, int64_t evictionsLeft);
  bool makeRoomOnSomeNode(Need need, const Needs& others, int64_t evictionsLeft);
  bool chooseVictims(Attempt& attempt, size_t first, int64_t evictionsLeft);
  bool goOnAfter(const Attempt& attempt, int64_t evictionsLeft);
  bool evictLargestFirst(const Pod& pod);

  NodeSet nodesThatEvictionsCouldOpen(const Pod& pod);
  std::vector<const Pod*> candidatesOn(const Pod& pod, NodeId node);
  bool mayEvict(const Pod& pod);
  bool couldFreeEnough(const Attempt& attempt, size_t first, int64_t evictionsLeft) const;
  bool hasEnoughFreeInAll(const Pod& pod) const;
  const Pod& replacementFor(const Pod& pod);
  NodeId nodeOf(const Pod& pod) const { return model_.cluster().find(pod.node).value(); }
  bool spend(int64_t units);

  ClusterModel model_;
  Simulation& simulation_;
  const EvictionOrder order_;
  Holds holds_;
  std::unordered_map<const Pod*, bool> mayEvict_;
  std::unordered_map<const Pod*, Pod> replacements_;
  const Accept* accept_ = nullptr;
  Evictions evictions_;
  size_t settledEvictions_ = 0;  ///< Those for earlier pods.
  std::optional<int64_t> fewestForFirstPod_;
  int64_t workLeft_ = 0;
  bool neededMoreEvictions_ = false;
  bool wasCutShort_ = false;
};

}  // namespace allot::plans
