#include <fmt/core.h>

#include "core/scheduler/plugins/make_plugin.h"

namespace allot {

/// Keeps a pod on the nodes that match its nodeSelector and its required node affinity.
class NodeAffinity final : public Plugin {
 public:
  explicit NodeAffinity(const PluginContext& context) : Plugin(context, {.name = "NodeAffinity", .isStatic = true}) {}

  void filter(const PodToPlace& pod, Candidates& candidates) override {
    if (pod.constraints->nodeSelector.empty() && pod.constraints->nodeAffinity.empty()) return;
    const auto isUnselected = [&](NodeId id) {
      const Node& node = cluster().node(id);
      return !selectsNode(*pod.constraints, node.name, node.labels);
    };
    candidates.ruleOut(isUnselected, [] {
      return Reason(reason::kNodeAffinity, "", "node(s) didn't match Pod's node affinity/selector");
    });
  }

  /// Of several alternative terms, it proposes to satisfy the first.
  std::string remedy(const PodToPlace& pod, const Node& node, const Obstacle& /*obstacle*/) const override {
    Selector unmet = selectorOf(pod.constraints->nodeSelector);
    if (const auto& terms = pod.constraints->nodeAffinity; !terms.empty()) {
      unmet.insert(unmet.end(), terms[0].labels.begin(), terms[0].labels.end());
    }
    std::erase_if(unmet, [&](const Requirement& requirement) { return matches({requirement}, node.labels); });
    if (unmet.empty()) return "loosen its node affinity";
    return fmt::format("label {} so that {} holds, or stop requiring that", node.name, formatSelector(unmet));
  }
};

template std::unique_ptr<Plugin> makePlugin<NodeAffinity>(const PluginContext&);

}  // namespace allot
