#pragma once

#include <memory>
#include <vector>

#include "core/scheduler/framework/plugin.h"

namespace allot {

/// One instance of each plugin, in the order in which the filters run.
std::vector<std::unique_ptr<Plugin>> makeProfile(const PluginContext& context);

/// Each plugin's file instantiates this for its class, so that the profile can name the class without a header.
template <class ThePlugin>
std::unique_ptr<Plugin> makePlugin(const PluginContext& context);

}  // namespace allot
