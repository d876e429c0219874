#pragma once

#include <memory>
#include <vector>

#include "core/scheduler/framework/plugin.h"

namespace allot {

/// One instance of each plugin. A profile says which of them run, and in what order.
std::vector<std::unique_ptr<Plugin>> makePlugins(const PluginContext& context);

/// Whether a node's nominated pods count for the plugin's filter.
bool seesNominees(const Plugin& plugin);

/// Each plugin's file instantiates this for its class, so that the profile can name the class without a header.
template <class ThePlugin>
std::unique_ptr<Plugin> makePlugin(const PluginContext& context);

}  // namespace allot
