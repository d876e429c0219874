#pragma once

#include <memory>

#include "core/scheduler/plugins/profile.h"

// What every plugin's file includes. The profile does not, and so links to the instantiations in those files.
namespace allot {

template <class ThePlugin>
std::unique_ptr<Plugin> makePlugin(const PluginContext& context) {
  return std::make_unique<ThePlugin>(context);
}

}  // namespace allot
