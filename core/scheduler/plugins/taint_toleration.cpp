#include <fmt/core.h>

#include "core/scheduler/plugins/make_plugin.h"

namespace allot {
namespace {

bool keepsOff(const Taint& taint, const PodToPlace& pod, const Node& node) {
  // The kubelet checks only NoExecute taints.
  if (pod.bypassesScheduler() && taint.effect != "NoExecute") return false;
  // NodeUnschedulable has reported the cordon already.
  if (node.unschedulable && taint.key == "node.kubernetes.io/unschedulable") return false;
  return !tolerates(pod.constraints->tolerations, taint);
}

std::string formatTaint(const Taint& taint) {
  return fmt::format("{}{}{}:{}", taint.key, taint.value.empty() ? "" : "=", taint.value, taint.effect);
}

}  // namespace

/// Keeps a pod off nodes with a NoSchedule or NoExecute taint that it doesn't tolerate.
class TaintToleration final : public Plugin {
 public:
  explicit TaintToleration(const PluginContext& context)
      : Plugin(context, {.name = "TaintToleration", .isStatic = true}) {}

  void filter(const PodToPlace& pod, Candidates& candidates) override {
    candidates.ruleOutEach([&](NodeId id) {
      const Node& node = cluster().node(id);
      std::vector<Reason> reasons;
      for (const Taint& taint : node.taints) {
        if (!keepsOff(taint, pod, node)) continue;
        reasons.emplace_back(reason::kUntoleratedTaint, formatTaint(taint), "node(s) had untolerated taint(s)");
      }
      return reasons;
    });
  }

  std::string remedy(const PodToPlace& /*pod*/, const Node& /*node*/, const Obstacle& obstacle) const override {
    return "tolerate the taint " + obstacle.reason.subject;
  }
};

template std::unique_ptr<Plugin> makePlugin<TaintToleration>(const PluginContext&);

}  // namespace allot
