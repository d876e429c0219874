#include "core/scheduler/plugins/make_plugin.h"

namespace allot {

/// Keeps a pod that has `nodeName` on that node.
class NodeName final : public Plugin {
 public:
  explicit NodeName(const PluginContext& context) : Plugin(context, {.name = "NodeName", .isStatic = true}) {}

  void filter(const PodToPlace& pod, Candidates& candidates) override {
    const std::string& wanted = pod.pod.node;
    if (wanted.empty()) return;
    candidates.ruleOut([&](NodeId node) { return cluster().node(node).name != wanted; },
                       [] { return Reason(reason::kNodeName, "", "node(s) didn't match the requested node name"); });
  }
};

template std::unique_ptr<Plugin> makePlugin<NodeName>(const PluginContext&);

}  // namespace allot
