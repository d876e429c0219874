#pragma once

#include "core/plans/eviction_order.h"
#include "core/plans/steps.h"

namespace allot::plans {

/// By NodeId, whether the node goes.
using Going = std::vector<bool>;

/// A node that could go if there were room for its pods.
struct CandidateNode {
  NodeId node = 0;
  Money weight;
  std::vector<const Pod*> pods;
  double load = 0;  ///< The sizes of its pods, added up.
  double largestPod = 0;
};

struct CandidateNodes {
  std::vector<CandidateNode> all;
  std::vector<std::pair<const Pod*, NodeId>> evictions;  ///< Of the pods of all, in order.
  std::map<NodeId, std::vector<Reason>> holds;           ///< Of each other node.

  /// A higher score is better.
  std::pair<Money, int64_t> scoreOf(const Going& going) const;
  int64_t podsMovedBy(const Going& going) const { return -scoreOf(going).second; }
};

CandidateNodes findCandidates(ClusterModel& model, const Selector& selector, Gaps& gaps);

}  // namespace allot::plans
