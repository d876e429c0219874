#include "aggregator/cluster/decode/scheduler_configuration.h"
#include "aggregator/cluster/kinds/groups.h"

namespace allot {
namespace {

std::shared_ptr<Object> fromService(const json::Value& object, Meta meta) {
  const json::Value selector = object["spec"]["selector"];
  meta.fingerprint = meta.uid + selector.dump();
  Service service;
  service.selector = selector.stringMap();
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
       .stored = {"apiVersion", stored::metadata(), stored::partOf("spec", {"selector"})}},
      {.resource = {SchedulerConfiguration::kKind, "kubescheduler.config.k8s.io/v1", ""},
       .decode = fromObject<readSchedulerConfiguration>,
       .stored = schedulerConfigurationFields(),
       .namespaced = false,
       .named = false,
       .watched = false},
  };
}

}  // namespace allot
