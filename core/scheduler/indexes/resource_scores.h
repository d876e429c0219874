#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "core/model/kinds/scheduler.h"
#include "core/scheduler/framework/cluster_state.h"
#include "core/scheduler/framework/scores.h"

namespace allot {

/// The resources that kube-scheduler treats apart from all others, in the order in which it checks them.
constexpr std::array<std::string_view, 3> kBasicResources{kCpu, kMemory, "ephemeral-storage"};
inline bool isBasicResource(std::string_view name) { return std::ranges::count(kBasicResources, name) > 0; }

/// One resource in a pod's score.
struct ScoredResource {
  const ResourceByNode* byNode;
  int64_t request;
  int64_t weight;

  bool operator==(const ScoredResource&) const = default;
  int64_t allocatableOn(NodeId node) const { return byNode->allocatable[node]; }
  /// With the pod there, and at most all that the node has. The node must have some.
  int64_t takenOn(NodeId node) const {
    return std::clamp<int64_t>(NodeResources::wrappingSum(byNode->requested[node], request), 0, allocatableOn(node));
  }
};

/// Keeps one plugin's scores for the requests that it has seen lately. Another pod with such requests then costs a new
/// score only for the nodes whose pods have changed.
class ResourceScores {
 public:
  /// What a container counts as that has no request for CPU or memory.
  enum class MissingRequests { Zero, StandIn };

  explicit ResourceScores(const ClusterState& cluster) : cluster_(cluster) {}

  /// Those of a profile's `resources` that count for this pod. The result is valid until the next call.
  const std::vector<ScoredResource>& prepare(const Pod& pod, const std::vector<Weighted>& resources,
                                             MissingRequests missing);

  /// Gives the scores for the pod that was prepared, and calls `scoreOf(node)` for those that it doesn't know.
  template <class ScoreOf>
  void give(Scores& scores, ScoreOf scoreOf) {
    int16_t* known = kept_[prepared_].byNode.data();
    scores.give([&](NodeId node) {
      if (known[node] == kUnknown) known[node] = static_cast<int16_t>(scoreOf(node));
      return known[node];
    });
  }

  /// Call it when the node's pods have changed, or the node is new.
  void forget(NodeId node) {
    for (Kept& kept : kept_) setEntry(kept.byNode, node, kUnknown);
  }

 private:
  static constexpr int16_t kUnknown = -1;
  static constexpr size_t kMaxKept = 32;
  struct Kept {
    const std::vector<Weighted>* configured = nullptr;  ///< Its address tells the profile.
    std::vector<ScoredResource> resources;
    std::vector<int16_t> byNode;
  };

  /// The position in `kept_` of the scores for `counted_`. Where there are none, the oldest make way.
  size_t findOrReplace(const std::vector<Weighted>& configured);

  const ClusterState& cluster_;
  std::vector<Kept> kept_;
  size_t prepared_ = 0;
  size_t made_ = 0;
  std::vector<ScoredResource> counted_;
};

}  // namespace allot
