#include "core/model/kinds/scheduler.h"

namespace allot {
namespace {

SchedulerProfile makeDefaultProfile() {
  SchedulerProfile profile;
  for (const BuiltinPlugin& plugin : builtinPlugins()) {
    if (plugin.has(BuiltinPlugin::Filter)) profile.filters.emplace_back(plugin.name);
    if (plugin.weight > 0) profile.scores.push_back({std::string(plugin.name), plugin.weight});
  }
  profile.defaultSoftSpread = {{.term = {.topologyKey = std::string(kHostnameTopologyKey)}, .maxSkew = 3},
                               {.term = {.topologyKey = "topology.kubernetes.io/zone"}, .maxSkew = 5}};
  return profile;
}

}  // namespace

const std::vector<BuiltinPlugin>& builtinPlugins() {
  using enum BuiltinPlugin::Part;
  static const std::vector<BuiltinPlugin> kPlugins{
      {"SchedulingGates"},
      {"PrioritySort"},
      {"NodeUnschedulable", Filter},
      {"NodeName", Filter},
      {"TaintToleration", Filter | Score | NeedsPreScore, 3},
      {"NodeAffinity", Filter | Score, 2},
      {"NodePorts", Filter | NeedsPreFilter},
      {"NodeResourcesFit", Filter | NeedsPreFilter | Score, 1},
      {"VolumeRestrictions", Filter | NeedsPreFilter},
      {"NodeVolumeLimits", Filter},
      {"VolumeBinding", Filter | NeedsPreFilter | Score},  // Its score is behind a feature gate that is off.
      {"VolumeZone", Filter},
      {"PodTopologySpread", Filter | NeedsPreFilter | Score | NeedsPreScore, 2},
      {"InterPodAffinity", Filter | NeedsPreFilter | Score | NeedsPreScore, 2},
      {"DynamicResources", Filter | NeedsPreFilter},
      {"DefaultPreemption"},
      {"NodeResourcesBalancedAllocation", Score, 1},
      {"ImageLocality", Score, 1},
      {"DefaultBinder"},
  };
  return kPlugins;
}

const SchedulerProfile& defaultProfile() {
  static const SchedulerProfile kDefault = makeDefaultProfile();
  return kDefault;
}

}  // namespace allot
