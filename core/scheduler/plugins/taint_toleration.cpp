#include <fmt/core.h>

#include <algorithm>

#include "core/scheduler/indexes/node_memo.h"
#include "core/scheduler/plugins/make_plugin.h"

namespace allot {
namespace {

bool keepsOff(const Taint& taint, const PodToPlace& pod, const Node& node, bool checksCordon) {
  // The kubelet checks only NoExecute taints.
  if (pod.bypassesScheduler() && taint.effect != "NoExecute") return false;
  // NodeUnschedulable has reported the cordon already.
  if (checksCordon && node.unschedulable && taint.key == "node.kubernetes.io/unschedulable") return false;
  return !tolerates(pod.constraints->tolerations, taint);
}

bool areTaintedAlike(const Node& a, const Node& b) {
  const auto isSame = [](const Taint& x, const Taint& y) {
    return x.key == y.key && x.value == y.value && x.effect == y.effect;
  };
  return a.unschedulable == b.unschedulable && std::ranges::equal(a.taints, b.taints, isSame);
}

std::string formatTaint(const Taint& taint) {
  return fmt::format("{}{}{}:{}", taint.key, taint.value.empty() ? "" : "=", taint.value, taint.effect);
}

}  // namespace

/// Keeps a pod off nodes with a NoSchedule or NoExecute taint that it doesn't tolerate, and scores a node by
/// how few such PreferNoSchedule taints it has.
class TaintToleration final : public Plugin {
 public:
  explicit TaintToleration(const PluginContext& context)
      : Plugin(context, {.name = "TaintToleration", .isStatic = true}) {
    for (const NodeId node : cluster().nodes()) nodeMoved(node, 1);
  }

  void filter(const PodToPlace& pod, Candidates& candidates) override {
    const bool checksCordon = profileOf(pod).hasFilter("NodeUnschedulable");
    const auto reasonsFor = [&](NodeId id) {
      const Node& node = cluster().node(id);
      std::vector<Reason> reasons;
      for (const Taint& taint : node.taints) {
        if (!keepsOff(taint, pod, node, checksCordon)) continue;
        reasons.emplace_back(reason::kUntoleratedTaint, formatTaint(taint), "node(s) had untolerated taint(s)");
      }
      return reasons;
    };
    candidates.ruleOutEach(reasonsFor,
                           [&](NodeId a, NodeId b) { return areTaintedAlike(cluster().node(a), cluster().node(b)); });
  }

  void score(const PodToPlace& pod, Scores& scores) override {
    if (nodesWithSoftTaints_ == 0) return scores.giveAll(kMaxScore);
    const std::vector<int>& counts = untolerated_.of(pod.constraints, cluster(), [&](const Node& node) {
      const auto isUntolerated = [&](const Taint& taint) { return !tolerates(pod.constraints->tolerations, taint); };
      return std::ranges::count_if(node.softTaints, isUntolerated);
    });
    const int most = highestAmong(scores.nodes(), counts);
    if (most == 0) return scores.giveAll(kMaxScore);
    scores.give(
        [&](NodeId node) { return counts[node] == 0 ? kMaxScore : kMaxScore - kMaxScore * counts[node] / most; });
  }

  void nodeAdded(NodeId /*node*/) override { untolerated_.clear(); }

  void nodeMoved(NodeId node, int change) override {
    if (!cluster().node(node).softTaints.empty()) nodesWithSoftTaints_ += change;
  }

 private:
  int nodesWithSoftTaints_ = 0;
  NodeMemo untolerated_;
};

template std::unique_ptr<Plugin> makePlugin<TaintToleration>(const PluginContext&);

}  // namespace allot
