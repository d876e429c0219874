#pragma once

#include <functional>
#include <vector>

#include "aggregator/api/service.h"
#include "aggregator/controllers/placement/placement_controller.h"
#include "aggregator/daemon/settings.h"
#include "aggregator/runtime/runner.h"

namespace allot::aggregator {

/// What a controller may be built from. What it refers to outlives the controllers.
struct ControllerInputs {
  const Settings& settings;
  api::Service& service;
  runtime::Journal& journal;
  runtime::Instant started;
  PlacementProgress& placementProgress;
  std::function<bool()> webhookGates;  ///< Whether every replica's webhook gates new pods by now.
};

/// The controllers that run while this replica leads. They are made anew for each term, and begin from what the
/// cluster says, as after a restart.
std::vector<runtime::ControllerSpec> leaderControllers(const ControllerInputs& inputs);

/// Whether `snapshot` has every kind that those controllers depend on.
bool canRunControllers(const Settings& settings, const Snapshot& snapshot);

}  // namespace allot::aggregator
