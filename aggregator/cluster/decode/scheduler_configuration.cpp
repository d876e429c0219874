#include "aggregator/cluster/decode/scheduler_configuration.h"

#include <algorithm>
#include <array>

#include "aggregator/cluster/decode/constraints.h"
#include "aggregator/cluster/decode/policy.h"
#include "aggregator/cluster/decode/scheduler_plugins.h"
#include "shared/base/error.h"
#include "shared/model/fields.h"

namespace allot {
namespace {

/// An empty list leaves `resources` as it is.
void readScoredResources(const json::Value& list, int64_t maxWeight, std::vector<Weighted>& resources) {
  if (list.items().empty()) return;
  resources.clear();
  for (const auto& resource : list.items()) {
    refuseUnknown(resource, "name weight");
    const int64_t weight = resource["weight"] ? readIntegerBetween(resource["weight"], 0, maxWeight) : 0;
    resources.push_back({resource["name"].required().string(), std::max<int64_t>(weight, 1)});
  }
}

std::vector<ScoringStrategy::Point> readShape(const json::Value& ratio) {
  refuseUnknown(ratio, "shape");
  std::vector<ScoringStrategy::Point> shape;
  for (const auto& point : ratio["shape"].items()) {
    refuseUnknown(point, "utilization score");
    const int64_t utilization = point["utilization"] ? readIntegerBetween(point["utilization"], 0, 100) : 0;
    const int64_t outOfTen = point["score"] ? readIntegerBetween(point["score"], 0, 10) : 0;
    if (!shape.empty() && utilization <= shape.back().utilization) {
      point["utilization"].fail("must be higher than that of the point before");
    }
    shape.push_back({utilization, outOfTen * 10});
  }
  if (shape.empty()) ratio["shape"].fail("needs at least one point");
  return shape;
}

void readFitArguments(const json::Value& args, SchedulerProfile& profile) {
  constexpr std::array<std::string_view, 3> kTypes{"LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"};
  refuseUnknown(args, "apiVersion kind ignoredResources ignoredResourceGroups scoringStrategy");
  profile.ignoredResources = args["ignoredResources"].strings();
  profile.ignoredResourceGroups = args["ignoredResourceGroups"].strings();

  const json::Value given = args["scoringStrategy"];
  refuseUnknown(given, "type resources requestedToCapacityRatio");
  ScoringStrategy& strategy = profile.scoringStrategy;
  strategy.type = readEnum<ScoringStrategy::Type>(given["type"], kTypes);
  readScoredResources(given["resources"], 100, strategy.resources);
  if (strategy.type == ScoringStrategy::Type::RequestedToCapacityRatio) {
    strategy.shape = readShape(given["requestedToCapacityRatio"]);
  }
}

void readBalanceArguments(const json::Value& args, SchedulerProfile& profile) {
  refuseUnknown(args, "apiVersion kind resources");
  readScoredResources(args["resources"], 1, profile.balancedResources);
}

void readSpreadArguments(const json::Value& args, SchedulerProfile& profile) {
  constexpr std::array<std::string_view, 2> kDefaultingTypes{"System", "List"};
  refuseUnknown(args, "apiVersion kind defaultingType defaultConstraints");
  const json::Value constraints = args["defaultConstraints"];
  profile.hasSystemSpread = readEnum<int>(args["defaultingType"], kDefaultingTypes) == 0;
  if (profile.hasSystemSpread) {
    if (!constraints.items().empty()) args["defaultingType"].fail("must be List where there are defaultConstraints");
    return;
  }
  for (const auto& constraint : constraints.items()) {
    if (constraint["labelSelector"]) constraint["labelSelector"].fail("must be left out: each pod gives its own");
  }
  profile.defaultSoftSpread.clear();
  readSpread(constraints, profile.defaultSpread, profile.defaultSoftSpread);
}

void readNodeAffinityArguments(const json::Value& args, SchedulerProfile& profile) {
  refuseUnknown(args, "apiVersion kind addedAffinity");
  const json::Value added = args["addedAffinity"];
  refuseUnknown(added,
                "requiredDuringSchedulingIgnoredDuringExecution preferredDuringSchedulingIgnoredDuringExecution");
  const json::Value required = added["requiredDuringSchedulingIgnoredDuringExecution"];
  refuseUnknown(required, "nodeSelectorTerms");
  profile.addedAffinity = readNodeSelector(required);
  // Without any term it matches no node, as one empty term does.
  if (required && profile.addedAffinity.empty()) profile.addedAffinity.emplace_back();
  profile.addedPreferences = readPreferredNodes(added);
}

void readPodAffinityArguments(const json::Value& args, SchedulerProfile& profile) {
  refuseUnknown(args, "apiVersion kind hardPodAffinityWeight ignorePreferredTermsOfExistingPods");
  if (const json::Value weight = args["hardPodAffinityWeight"]) {
    profile.hardPodAffinityWeight = readIntegerBetween(weight, 0, 100);
  }
  profile.ignoresPreferredTermsOfExistingPods = args["ignorePreferredTermsOfExistingPods"].boolean();
}

/// The other plugins' arguments, such as timeouts, don't change where a pod fits.
void readPluginConfig(const json::Value& list, SchedulerProfile& profile) {
  std::vector<std::string> seen;
  for (const auto& entry : list.items()) {
    refuseUnknown(entry, "name args");
    const std::string name = entry["name"].required().string();
    if (std::ranges::count(seen, name) > 0) entry["name"].fail(quote(name) + " is configured twice");
    seen.push_back(name);
    if (name == "NodeResourcesFit") readFitArguments(entry["args"], profile);
    if (name == "NodeResourcesBalancedAllocation") readBalanceArguments(entry["args"], profile);
    if (name == "PodTopologySpread") readSpreadArguments(entry["args"], profile);
    if (name == "NodeAffinity") readNodeAffinityArguments(entry["args"], profile);
    if (name == "InterPodAffinity") readPodAffinityArguments(entry["args"], profile);
  }
}

void readPercentageOfNodesToScore(const json::Value& owner, SchedulerProfile& profile) {
  if (const json::Value percentage = owner["percentageOfNodesToScore"])
    profile.percentageOfNodesToScore = readIntegerBetween(percentage, 0, 100);
}

std::vector<SchedulerProfile> readProfiles(const json::Value& configuration) {
  SchedulerProfile common = defaultProfile();
  readPercentageOfNodesToScore(configuration, common);
  const std::vector<json::Value> items = configuration["profiles"].items();
  if (items.empty()) return {common};
  std::vector<SchedulerProfile> profiles;
  for (const json::Value& item : items) {
    refuseUnknown(item, "schedulerName percentageOfNodesToScore plugins pluginConfig");
    SchedulerProfile profile = common;
    readPercentageOfNodesToScore(item, profile);
    const json::Value name = item["schedulerName"];
    if (name || items.size() > 1) profile.schedulerName = name.required().string();
    if (std::ranges::count(profiles, profile.schedulerName, &SchedulerProfile::schedulerName) > 0) {
      name.fail(quote(profile.schedulerName) + " has two profiles");
    }
    readSchedulerPlugins(item["plugins"], profile);
    readPluginConfig(item["pluginConfig"], profile);
    profiles.push_back(std::move(profile));
  }
  return profiles;
}

/// Adds the resources that the extender checks in the scheduler's place to `ignoredResources`.
SchedulerExtender readExtender(const json::Value& value, std::vector<std::string>& ignoredResources) {
  const auto has = [&](std::string_view verb) { return !value[verb].text().empty(); };
  SchedulerExtender extender;
  extender.onlyScores = has("prioritizeVerb") && !has("filterVerb") && !has("preemptVerb") && !has("bindVerb");
  for (const auto& resource : value["managedResources"].items()) {
    extender.managedResources.push_back(resource["name"].required().string());
    if (resource["ignoredByScheduler"].boolean()) ignoredResources.push_back(extender.managedResources.back());
  }
  return extender;
}

}  // namespace

SchedulerConfiguration readSchedulerConfiguration(const json::Value& object) {
  const json::Value version = object["apiVersion"].required();
  if (version.text() != "kubescheduler.config.k8s.io/v1" && version.text() != "kubescheduler.config.k8s.io/v1beta3") {
    version.fail("must be kubescheduler.config.k8s.io/v1");
  }
  refuseUnknown(object,
                "apiVersion kind metadata profiles extenders percentageOfNodesToScore parallelism leaderElection "
                "clientConnection enableProfiling enableContentionProfiling podInitialBackoffSeconds "
                "podMaxBackoffSeconds delayCacheUntilActive");
  SchedulerConfiguration configuration;
  configuration.profiles = readProfiles(object);

  std::vector<std::string> leftToExtenders;
  for (const auto& extender : object["extenders"].items()) {
    configuration.extenders.push_back(readExtender(extender, leftToExtenders));
  }
  // They replace a profile's own list.
  if (leftToExtenders.empty()) return configuration;
  for (SchedulerProfile& profile : configuration.profiles) profile.ignoredResources = leftToExtenders;
  return configuration;
}

}  // namespace allot
