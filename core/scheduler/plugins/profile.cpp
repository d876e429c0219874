#include "core/scheduler/plugins/profile.h"

#include <array>

namespace allot {

/// SchedulerDomain is Allot's own. It runs for the pods of every profile.
constexpr std::array kAllPlugins{
    makePlugin<class SchedulerDomain>,
    makePlugin<class NodeUnschedulable>,
    makePlugin<class NodeName>,
    makePlugin<class TaintToleration>,
    makePlugin<class NodeAffinity>,
    makePlugin<class NodePorts>,
    makePlugin<class NodeResourcesFit>,
    makePlugin<class VolumeRestrictions>,
    makePlugin<class NodeVolumeLimits>,
    makePlugin<class VolumeBinding>,
    makePlugin<class VolumeZone>,
    makePlugin<class PodTopologySpread>,
    makePlugin<class InterPodAffinity>,
    makePlugin<class DynamicResources>,
    makePlugin<class NodeResourcesBalancedAllocation>,
    makePlugin<class ImageLocality>,
};

std::vector<std::unique_ptr<Plugin>> makePlugins(const PluginContext& context) {
  std::vector<std::unique_ptr<Plugin>> plugins;
  plugins.reserve(kAllPlugins.size());
  for (const auto make : kAllPlugins) plugins.push_back(make(context));
  return plugins;
}

bool seesNominees(const Plugin& plugin) {
  // kube-scheduler holds neither volumes nor devices for a nominated pod.
  const std::string_view name = plugin.traits().name;
  return !plugin.traits().isStatic && name != "VolumeBinding" && name != "VolumeZone" && name != "DynamicResources";
}

}  // namespace allot
