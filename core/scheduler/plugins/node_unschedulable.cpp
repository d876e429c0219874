#include "core/scheduler/plugins/make_plugin.h"

namespace allot {

/// Keeps a pod off cordoned nodes, unless it tolerates the cordon's taint.
class NodeUnschedulable final : public Plugin {
 public:
  explicit NodeUnschedulable(const PluginContext& context)
      : Plugin(context, {.name = "NodeUnschedulable", .isStatic = true}) {}

  void filter(const PodToPlace& pod, Candidates& candidates) override {
    const Taint cordon{"node.kubernetes.io/unschedulable", "", "NoSchedule"};
    if (pod.bypassesScheduler() || tolerates(pod.constraints->tolerations, cordon)) return;
    candidates.ruleOut([&](NodeId node) { return cluster().node(node).unschedulable; },
                       [] { return Reason(reason::kUnschedulable, "", "node(s) were unschedulable"); });
  }
};

template std::unique_ptr<Plugin> makePlugin<NodeUnschedulable>(const PluginContext&);

}  // namespace allot
