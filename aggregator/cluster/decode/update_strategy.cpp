#include "aggregator/cluster/decode/update_strategy.h"

#include <algorithm>
#include <limits>

#include "shared/model/fields.h"

namespace allot {
namespace {

using UpdateType = UpdateStrategy::Type;

constexpr CountOrPercentage kNoPods{0};
constexpr CountOrPercentage kOnePod{1};
constexpr CountOrPercentage kQuarterOfPods{25, true};

CountOrPercentage readPodCount(const json::Value& value, CountOrPercentage byDefault) {
  if (!value) return byDefault;
  const std::string text = value.scalar();
  const bool isPercentage = text.ends_with('%');
  const std::optional<int64_t> number = parseInteger(isPercentage ? text.substr(0, text.size() - 1) : text);
  if (!number || *number < 0 || *number > std::numeric_limits<int32_t>::max())
    value.fail("must be a number of pods or a percentage, such as 1 or 25%");
  return {*number, isPercentage};
}

/// Empty where the strategy names none.
std::string_view readStrategyType(const json::Value& strategy, const std::vector<std::string>& types) {
  const std::string_view type = strategy["type"].text();
  if (!type.empty() && std::ranges::count(types, type) == 0) failUnknownValue(strategy["type"], types);
  return type;
}

UpdateStrategy rollingUpdate(const json::Value& limits, CountOrPercentage surge, CountOrPercentage unavailable) {
  return {.type = UpdateType::RollingUpdate,
          .maxSurge = readPodCount(limits["maxSurge"], surge),
          .maxUnavailable = readPodCount(limits["maxUnavailable"], unavailable)};
}

UpdateStrategy updateOfDeployment(const json::Value& strategy) {
  if (readStrategyType(strategy, {"RollingUpdate", "Recreate"}) == "Recreate") return {UpdateType::Recreate};
  return rollingUpdate(strategy["rollingUpdate"], kQuarterOfPods, kQuarterOfPods);
}

UpdateStrategy updateOfDaemonSet(const json::Value& strategy) {
  if (readStrategyType(strategy, {"RollingUpdate", "OnDelete"}) == "OnDelete") return {};
  UpdateStrategy update = rollingUpdate(strategy["rollingUpdate"], kNoPods, kOnePod);
  update.roundsUnavailableUp = true;
  return update;
}

UpdateStrategy updateOfStatefulSet(const json::Value& strategy, bool wasStored) {
  if (readStrategyType(strategy, {"RollingUpdate", "OnDelete"}) == "OnDelete") return {};
  const json::Value limits = strategy["rollingUpdate"];
  const CountOrPercentage unavailable = readPodCount(limits["maxUnavailable"], kOnePod);
  // The API server drops `maxUnavailable` unless a feature gate is on, and by default it is off.
  return {.type = UpdateType::RollingUpdate,
          .maxUnavailable = wasStored ? unavailable : kOnePod,
          .partition = readPodCount(limits["partition"], kNoPods)};
}

void readCloneSetUpdate(const json::Value& strategy, Workload& workload) {
  const std::string_view type =
      readStrategyType(strategy, {"ReCreate", "InPlaceIfPossible", "InPlaceOnly", "OnDelete"});
  if (type == "OnDelete") return;
  UpdateStrategy& update = workload.update;
  update = rollingUpdate(strategy, kNoPods, {20, true});
  update.partition = readPodCount(strategy["partition"], kNoPods);
  update.paused = strategy["paused"].boolean();
  update.roundsUnavailableUp = update.maxSurge.value == 0;
  // An update in place restarts containers. If no pod may be unavailable, it needs the surge as any other does.
  update.inPlace = type.starts_with("InPlace") && (update.maxSurge.value == 0 || update.maxUnavailable.value > 0);
  if (type == "InPlaceOnly") workload.unmodelled = "which changes InPlaceOnly allows";
}

std::string unmodelledOfCanary(const json::Value& canary) {
  if (canary["dynamicStableScale"].boolean()) return "dynamicStableScale";
  for (const json::Value& step : canary["steps"].items()) {
    if (step["experiment"]) return "the pods of an experiment step";
    if (step["setCanaryScale"]["replicas"]) return "the replicas of a setCanaryScale step";
    if (step["plugin"]) return "a plugin step";
  }
  return "";
}

void readRolloutUpdate(const json::Value& strategy, Workload& workload) {
  const json::Value canary = strategy["canary"];
  // With traffic routing, the stable pods all stay until the canary has all its own.
  const bool holdsBothSets =
      strategy["blueGreen"] || (canary["trafficRouting"] && !canary["dynamicStableScale"].boolean());
  workload.update =
      holdsBothSets ? UpdateStrategy{UpdateType::BlueGreen} : rollingUpdate(canary, kQuarterOfPods, kQuarterOfPods);
  workload.unmodelled = unmodelledOfCanary(canary);
  const json::Value chosen = canary ? canary : strategy["blueGreen"];
  if (chosen["antiAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"])
    workload.unmodelled = "the anti-affinity between its revisions";
}

std::string unmodelledOfDeployer(const json::Value& spec) {
  const json::Value strategy = spec["strategy"];
  if (strategy["type"].text() == "Custom" || strategy["customParams"]) return "a custom strategy";
  if (spec["test"].boolean()) return "a test deployment";
  for (const char* parameters : {"rollingParams", "recreateParams"}) {
    for (const char* hook : {"pre", "mid", "post"}) {
      if (strategy[parameters][hook]["execNewPod"]) return "the pod of a lifecycle hook";
    }
  }
  const bool deployerHasResources = strategy["resources"]["requests"] || strategy["resources"]["limits"];
  return deployerHasResources ? "the resources of its deployer pod" : "";
}

void readDeploymentConfigUpdate(const json::Value& spec, Workload& workload) {
  const json::Value strategy = spec["strategy"];
  const bool recreates = readStrategyType(strategy, {"Rolling", "Recreate", "Custom"}) == "Recreate";
  const json::Value limits = strategy["rollingParams"];
  // OpenShift defaults the two limits only together.
  const CountOrPercentage byDefault = limits["maxSurge"] || limits["maxUnavailable"] ? kNoPods : kQuarterOfPods;
  const auto isConfigChange = [](const json::Value& trigger) { return trigger["type"].text() == "ConfigChange"; };
  if (spec["triggers"] && std::ranges::none_of(spec["triggers"].items(), isConfigChange)) return;
  workload.update = recreates ? UpdateStrategy{UpdateType::Recreate} : rollingUpdate(limits, byDefault, byDefault);
  workload.unmodelled = unmodelledOfDeployer(spec);
}

}  // namespace

void readUpdateStrategy(const json::Value& object, Workload& workload) {
  const std::string& kind = workload.meta.kind;
  const json::Value spec = object["spec"];
  if (kind == "Deployment") {
    workload.update = updateOfDeployment(spec["strategy"]);
  } else if (kind == "DaemonSet") {
    workload.update = updateOfDaemonSet(spec["updateStrategy"]);
  } else if (kind == "StatefulSet") {
    workload.update = updateOfStatefulSet(spec["updateStrategy"], static_cast<bool>(object["metadata"]["uid"]));
  } else if (kind == "CloneSet") {
    readCloneSetUpdate(spec["updateStrategy"], workload);
  } else if (kind == "Rollout") {
    readRolloutUpdate(spec["strategy"], workload);
  } else if (kind == "DeploymentConfig") {
    readDeploymentConfigUpdate(spec, workload);
  }
  if (spec["paused"].boolean()) workload.update.paused = true;
}

}  // namespace allot
