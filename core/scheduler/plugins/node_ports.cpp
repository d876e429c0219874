#include "core/scheduler/plugins/make_plugin.h"

namespace allot {
namespace {

/// An empty address stands for all of the node's addresses.
bool conflict(const HostPort& a, const HostPort& b) {
  return a.port == b.port && a.protocol == b.protocol && (a.ip.empty() || b.ip.empty() || a.ip == b.ip);
}

bool anyIsTaken(const std::vector<HostPort>& wanted, const std::vector<const Pod*>& pods) {
  for (const Pod* pod : pods) {
    for (const HostPort& used : pod->constraints->hostPorts) {
      for (const HostPort& port : wanted) {
        if (conflict(port, used)) return true;
      }
    }
  }
  return false;
}

}  // namespace

/// Keeps a pod off nodes where one of its host ports is in use.
class NodePorts final : public Plugin {
 public:
  explicit NodePorts(const PluginContext& context) : Plugin(context, {.name = "NodePorts"}) {}

  void filter(const PodToPlace& pod, Candidates& candidates) override {
    const std::vector<HostPort>& wanted = pod.constraints->hostPorts;
    if (wanted.empty()) return;
    candidates.ruleOut(
        [&](NodeId node) { return anyIsTaken(wanted, cluster().podsOn(node)); },
        [] { return Reason(reason::kHostPort, "", "node(s) didn't have free ports for the requested pod ports"); });
  }
};

template std::unique_ptr<Plugin> makePlugin<NodePorts>(const PluginContext&);

}  // namespace allot
