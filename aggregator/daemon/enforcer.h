#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <thread>

#include "aggregator/api/service.h"
#include "aggregator/controllers/placement/placement_controller.h"
#include "aggregator/daemon/settings.h"
#include "aggregator/notify/notifier.h"
#include "aggregator/runtime/controller_group.h"
#include "aggregator/runtime/leader_election.h"

namespace allot::aggregator {

/// All that acts unasked: the controllers and the notifier, which act while this replica leads, and the webhook, on a
/// server of its own so that no other request can hold up a pod's creation. Its arguments must outlive it.
class Enforcer {
 public:
  Enforcer(api::Service& service, const Settings& settings);

 private:
  /// One unbroken time as leader.
  struct Term {
    uint64_t number = 0;
    /// A new leader has until then for its first pass over the gated pods.
    runtime::SteadyTime firstPassUntil;
    PlacementProgress placementProgress;
    std::optional<runtime::ControllerGroup> controllers;
  };

  void startElection();
  void startDryRun();
  void startWebhook();
  /// Starts and stops the controllers as this replica gains and loses the Lease.
  void followElection();
  void beginTerm(uint64_t number);
  void endTerm();

  /// It is 0 while this replica doesn't lead. Without a Lease it always leads.
  uint64_t currentTerm() const { return election_ ? election_->term() : 1; }
  /// Whether this replica's placement controller keeps up, or is about to.
  bool placesPods() const;
  bool leaderSaysItPlacesPods() const { return election_ && election_->holderPlacesPods(); }
  bool shouldGatePods() const;
  bool everyWebhookGates() const;

  // Members stop in reverse order. The controllers must have ended before the Lease is handed on.
  api::Service& service_;
  const Settings& settings_;
  runtime::DatabaseJournal journal_;
  std::atomic<runtime::SteadyTime> placesPodsUntil_{};
  std::atomic<Time> notifiedUntil_{};
  std::shared_ptr<runtime::LeaderElection> election_;
  std::optional<runtime::Runner> electionRunner_;
  std::optional<runtime::Runner> dryRunRunner_;
  std::optional<notify::Notifier> notifier_;
  std::unique_ptr<Term> term_;  ///< Only `termThread_` touches it.
  std::jthread termThread_;
  std::optional<http::Server> webhook_;
};

}  // namespace allot::aggregator
