#pragma once

#include <optional>
#include <span>

#include "core/scheduler/framework/node_set.h"

namespace allot {

constexpr int64_t kMaxScore = 100;

/// Takes one plugin's scores of the feasible nodes, each from 0 to `kMaxScore`, and adds them to the nodes' totals. A
/// plugin that kube-scheduler would skip for the pod gives none.
class Scores {
 public:
  /// `totals` has an entry for each of `nodes`.
  Scores(const NodeSet& nodes, int64_t weight, std::span<int64_t> totals)
      : nodes_(nodes), weight_(weight), totals_(totals) {}

  const NodeSet& nodes() const { return nodes_; }

  /// Calls `scoreOf(node)` for each of `nodes`, in order.
  template <class ScoreOf>
  void give(ScoreOf scoreOf) {
    const int64_t weight = weight_;
    const NodeId* node = nodes_.data();
    for (int64_t& total : totals_) total += weight * scoreOf(*node++);
    common_ = 0;
  }
  /// A score that all nodes have can't change the choice, so it is left out of the totals.
  void giveAll(int64_t score) { common_ = weight_ * score; }

  /// What every total lacks. Empty where the plugin has given no score.
  std::optional<int64_t> common() const { return common_; }

 private:
  const NodeSet& nodes_;
  int64_t weight_;
  std::span<int64_t> totals_;
  std::optional<int64_t> common_;
};

}  // namespace allot
