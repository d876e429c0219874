#include "aggregator/daemon/controllers.h"

#include <memory>

#include "aggregator/controllers/kills/kill_event_controller.h"
#include "aggregator/controllers/placement/policy_status_controller.h"
#include "aggregator/controllers/schedules/schedule_controller.h"
#include "aggregator/controllers/sizing/resize_controller.h"
#include "aggregator/controllers/sizing/target_controller.h"
#include "aggregator/store/reader/stored_history.h"
#include "core/history/usage_history.h"

namespace allot::aggregator {
namespace {

using runtime::ControllerSpec;

constexpr size_t kConnections = 8;

/// Listing all pods is costly, and without a policy no status needs them.
Snapshot snapshotForPolicies(Caches& caches) {
  Snapshot objects = caches.snapshotOfObjects();
  return objects.all<Policy>().seenSoFar().empty() ? objects : caches.snapshot();
}

void addSizingControllers(api::Service& service, std::vector<ControllerSpec>& specs) {
  const auto readKills = [&service](const std::string& ns, Time from) {
    constexpr int64_t kMaxKills = 1000;
    std::vector<Kill> kills;
    service.db.read([&](history::Database& db) {
      for (history::StoredKill& stored : history::newestKills(db, {.ns = ns, .from = from}, 0, kMaxKills))
        kills.push_back(std::move(stored.kill));
    });
    return kills;
  };
  const auto readTargets = [&service](const SizingPolicy& policy) {
    const Snapshot snapshot = service.caches.snapshot();
    std::vector<SizingTarget> targets;
    service.db.read([&](history::Database& db) {
      const history::StoredHistory stored(db);
      history::UsageHistoryReader usage(stored, startOfWindow(snapshot.time, policy.window), snapshot.time + 1ms);
      targets = targetsOf(snapshot, policy, usage);
    });
    return targets;
  };
  specs.push_back({.activity = "resizing pods",
                   .controller = std::make_shared<sizing::ResizeController>(readKills),
                   .snapshot = &Caches::snapshot,
                   .concurrency = kConnections,
                   .needsPresentTime = true});
  specs.push_back({.activity = "working out the targets of SizingPolicies",
                   .controller = std::make_shared<sizing::TargetController>(readTargets),
                   .snapshot = &Caches::snapshotOfObjects,
                   .needsPresentTime = true});
}

}  // namespace

std::vector<ControllerSpec> leaderControllers(const ControllerInputs& inputs) {
  const Settings& settings = inputs.settings;
  std::vector<ControllerSpec> specs;
  if (settings.emitEvents) {
    specs.push_back({.activity = "writing Events for kills",
                     .controller = std::make_shared<KillEventController>(inputs.journal, inputs.started.wall)});
  }
  if (settings.enforcePlacement) {
    const PlacementController::Options options{.replaceWaitingPods = settings.replaceWaitingPods};
    specs.push_back({.activity = "placing pods",
                     .controller = std::make_shared<PlacementController>(options, inputs.placementProgress),
                     .snapshot = &Caches::snapshot,
                     .concurrency = kConnections});
    specs.push_back({.activity = "writing the status of policies",
                     .controller = std::make_shared<PolicyStatusController>(),
                     .snapshot = snapshotForPolicies,
                     .concurrency = 4});
  }
  if (settings.enforceScaling) {
    specs.push_back(
        {.activity = "firing schedules",
         .controller = std::make_shared<ScheduleController>(inputs.journal, inputs.started, inputs.webhookGates),
         .snapshot = &Caches::snapshotOfObjects,
         .concurrency = kConnections,
         .needsPresentTime = true});
  }
  if (settings.enforceSizing) addSizingControllers(inputs.service, specs);
  return specs;
}

bool canRunControllers(const Settings& settings, const Snapshot& snapshot) {
  if (settings.enforcePlacement && !hasKindsForPlacement(snapshot)) return false;
  if (settings.enforceScaling && !snapshot.all<Schedule>().ifComplete()) return false;
  return snapshot.current();
}

}  // namespace allot::aggregator
