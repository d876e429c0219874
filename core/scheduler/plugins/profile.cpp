#include "core/scheduler/plugins/profile.h"

#include <array>

namespace allot {

/// In kube-scheduler's order, since a node reports only the first filter that it fails. SchedulerDomain is Allot's own.
/// It comes first, because a scheduler never sees the nodes outside its domain.
constexpr std::array kProfile{
    makePlugin<class SchedulerDomain>,  makePlugin<class NodeUnschedulable>, makePlugin<class NodeName>,
    makePlugin<class TaintToleration>,  makePlugin<class NodeAffinity>,      makePlugin<class NodePorts>,
    makePlugin<class NodeResourcesFit>, makePlugin<class PodTopologySpread>, makePlugin<class InterPodAffinity>,
};

std::vector<std::unique_ptr<Plugin>> makeProfile(const PluginContext& context) {
  std::vector<std::unique_ptr<Plugin>> plugins;
  plugins.reserve(kProfile.size());
  for (const auto make : kProfile) plugins.push_back(make(context));
  return plugins;
}

}  // namespace allot
