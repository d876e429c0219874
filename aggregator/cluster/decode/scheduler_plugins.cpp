#include "aggregator/cluster/decode/scheduler_plugins.h"

#include <algorithm>
#include <optional>

#include "aggregator/cluster/decode/constraints.h"
#include "aggregator/cluster/decode/policy.h"
#include "shared/base/error.h"

namespace allot {
namespace {

using PluginList = std::vector<Weighted>;

const BuiltinPlugin* findBuiltin(std::string_view name) {
  const auto found = std::ranges::find(builtinPlugins(), name, &BuiltinPlugin::name);
  return found == builtinPlugins().end() ? nullptr : &*found;
}

bool hasPlugin(const PluginList& plugins, std::string_view name) {
  return std::ranges::count(plugins, name, &Weighted::name) > 0;
}

/// What a profile says about one extension point.
struct PluginSet {
  PluginList enabled, disabled;

  bool disables(std::string_view name) const { return hasPlugin(disabled, name) || hasPlugin(disabled, "*"); }
};

Weighted readPlugin(const json::Value& plugin) {
  refuseUnknown(plugin, "name weight");
  // A weight that is left out is 1, and not the plugin's weight in the default profile.
  const int64_t weight = plugin["weight"] ? readIntegerBetween(plugin["weight"], 0, INT32_MAX) : 0;
  return {plugin["name"].required().string(), std::max<int64_t>(weight, 1)};
}

/// With `part`, a plugin of kube-scheduler's that is enabled must have it.
PluginSet readPluginSet(const json::Value& value, std::optional<BuiltinPlugin::Part> part = std::nullopt) {
  refuseUnknown(value, "enabled disabled");
  PluginSet set;
  for (const auto& item : value["enabled"].items()) {
    Weighted plugin = readPlugin(item);
    if (hasPlugin(set.enabled, plugin.name)) item["name"].fail(quote(plugin.name) + " is enabled twice");
    const BuiltinPlugin* builtin = findBuiltin(plugin.name);
    if (part && builtin != nullptr && !builtin->has(*part)) {
      item["name"].fail(quote(plugin.name) + " doesn't work at this extension point");
    }
    set.enabled.push_back(std::move(plugin));
  }
  for (const auto& item : value["disabled"].items()) set.disabled.push_back(readPlugin(item));
  return set;
}

/// The default plugins that are not disabled, and then the others that are enabled.
PluginList mergeWithDefaults(const PluginSet& multiPoint) {
  PluginList merged;
  for (const BuiltinPlugin& plugin : builtinPlugins()) {
    if (!multiPoint.disables(plugin.name)) merged.push_back({std::string(plugin.name), plugin.weight});
  }
  for (const Weighted& plugin : multiPoint.enabled) {
    const auto known = std::ranges::find(merged, plugin.name, &Weighted::name);
    if (known == merged.end()) {
      merged.push_back(plugin);
    } else {
      known->weight = plugin.weight;
    }
  }
  return merged;
}

/// The plugins that may run at one extension point, in order: those of `multiPoint` that the point names again, the
/// rest of `multiPoint`, and those that only the point names.
PluginList expand(const PluginList& multiPoint, const PluginSet& point) {
  const auto isInherited = [&](const Weighted& plugin) {
    return hasPlugin(multiPoint, plugin.name) && !point.disables(plugin.name);
  };
  PluginList expanded;
  for (const Weighted& plugin : point.enabled) {
    if (isInherited(plugin)) expanded.push_back(plugin);
  }
  for (const Weighted& plugin : multiPoint) {
    if (isInherited(plugin) && !hasPlugin(point.enabled, plugin.name)) expanded.push_back(plugin);
  }
  for (const Weighted& plugin : point.enabled) {
    if (!isInherited(plugin)) expanded.push_back(plugin);
  }
  return expanded;
}

void addUnknownPlugins(const PluginList& plugins, std::vector<std::string>& unknown) {
  for (const Weighted& plugin : plugins) {
    std::string phrase = "the plugin " + plugin.name;
    if (findBuiltin(plugin.name) == nullptr && std::ranges::count(unknown, phrase) == 0) {
      unknown.push_back(std::move(phrase));
    }
  }
}

void readFilters(const json::Value& plugins, const PluginList& multiPoint, SchedulerProfile& profile) {
  const PluginList preFilters = expand(multiPoint, readPluginSet(plugins["preFilter"]));
  const PluginList filters = expand(multiPoint, readPluginSet(plugins["filter"], BuiltinPlugin::Filter));
  profile.filters.clear();
  for (const Weighted& plugin : filters) {
    const BuiltinPlugin* builtin = findBuiltin(plugin.name);
    if (builtin == nullptr || !builtin->has(BuiltinPlugin::Filter)) continue;
    profile.filters.push_back(plugin.name);
    if (builtin->has(BuiltinPlugin::NeedsPreFilter) && !hasPlugin(preFilters, plugin.name)) {
      profile.unknownFilters.push_back(fmt::format("the filter {} without its preFilter", plugin.name));
    }
  }
  addUnknownPlugins(preFilters, profile.unknownFilters);
  addUnknownPlugins(filters, profile.unknownFilters);
  for (const char* point : {"preEnqueue", "reserve", "permit", "preBind", "bind"}) {
    addUnknownPlugins(expand(multiPoint, readPluginSet(plugins[point])), profile.unknownFilters);
  }
}

void readScores(const json::Value& plugins, const PluginList& multiPoint, SchedulerProfile& profile) {
  const PluginList preScores = expand(multiPoint, readPluginSet(plugins["preScore"]));
  const PluginSet score = readPluginSet(plugins["score"], BuiltinPlugin::Score);
  profile.scores.clear();
  for (const Weighted& plugin : expand(multiPoint, score)) {
    const BuiltinPlugin* builtin = findBuiltin(plugin.name);
    if (builtin == nullptr || !builtin->has(BuiltinPlugin::Score) || plugin.weight == 0) continue;
    profile.scores.push_back(plugin);
    // A score that fails keeps the pod Pending.
    if (builtin->has(BuiltinPlugin::NeedsPreScore) && !hasPlugin(preScores, plugin.name)) {
      profile.unknownFilters.push_back(fmt::format("the score {} without its preScore", plugin.name));
    }
  }
  addUnknownPlugins(score.enabled, profile.unknownScores);
}

}  // namespace

void readSchedulerPlugins(const json::Value& plugins, SchedulerProfile& profile) {
  refuseUnknown(
      plugins,
      "multiPoint preEnqueue queueSort preFilter filter postFilter preScore score reserve permit preBind bind "
      "postBind");
  const PluginList multiPoint = mergeWithDefaults(readPluginSet(plugins["multiPoint"]));
  readFilters(plugins, multiPoint, profile);
  readScores(plugins, multiPoint, profile);

  const PluginList postFilters = expand(multiPoint, readPluginSet(plugins["postFilter"]));
  profile.preempts = hasPlugin(postFilters, "DefaultPreemption");
  addUnknownPlugins(postFilters, profile.unknownPostFilters);
}

}  // namespace allot
