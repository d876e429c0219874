#include <fmt/core.h>

#include <algorithm>

#include "aggregator/cluster/decode/scheduler_configuration.h"
#include "aggregator/cluster/kinds/groups.h"

namespace allot {
namespace {

int64_t nodePortsOf(const json::Value& spec) {
  const std::string_view type = spec["type"].text();
  if (type != "NodePort" && type != "LoadBalancer") return 0;
  const json::Value allocates = spec["allocateLoadBalancerNodePorts"];
  const bool eachPortGetsOne = type == "NodePort" || !allocates || allocates.boolean();
  return std::ranges::count_if(spec["ports"].items(), [&](const json::Value& port) {
    return eachPortGetsOne || port["nodePort"].integer().value_or(0) != 0;
  });
}

std::shared_ptr<Object> fromService(const json::Value& object, Meta meta) {
  const json::Value spec = object["spec"];
  Service service;
  service.selector = spec["selector"].stringMap();
  service.isLoadBalancer = spec["type"].text() == "LoadBalancer";
  service.nodePorts = nodePortsOf(spec);
  meta.fingerprint =
      fmt::format("{} {} {} {}", meta.uid, service.isLoadBalancer, service.nodePorts, spec["selector"].dump());
  return withMeta(std::move(service), std::move(meta));
}

/// An extender's address and keys are left out, and so are the arguments of plugins that Allot doesn't know.
stored::Fields schedulerConfigurationFields() {
  using stored::partOf;
  const stored::Field args = partOf(
      "args", {"ignoredResources", "ignoredResourceGroups", "scoringStrategy", "resources", "defaultingType",
               "defaultConstraints", "addedAffinity", "hardPodAffinityWeight", "ignorePreferredTermsOfExistingPods"});
  return {"apiVersion", "percentageOfNodesToScore",
          partOf("profiles",
                 {"schedulerName", "percentageOfNodesToScore", "plugins", partOf("pluginConfig", {"name", args})}),
          partOf("extenders", {"filterVerb", "preemptVerb", "prioritizeVerb", "bindVerb", "managedResources"})};
}

}  // namespace

std::vector<KindDefinition> schedulerKinds() {
  return {
      {.resource = {Service::kKind, "v1", "services"},
       .decode = fromService,
       .stored = {"apiVersion", stored::metadata(),
                  stored::partOf("spec", {"selector", "type", "allocateLoadBalancerNodePorts",
                                          stored::partOf("ports", {"port", "nodePort"})})}},
      {.resource = {SchedulerConfiguration::kKind, "kubescheduler.config.k8s.io/v1", ""},
       .decode = fromObject<readSchedulerConfiguration>,
       .stored = schedulerConfigurationFields(),
       .namespaced = false,
       .named = false,
       .watched = false},
  };
}

}  // namespace allot
