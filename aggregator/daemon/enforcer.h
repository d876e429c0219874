#pragma once

#include "aggregator/api/service.h"
#include "aggregator/controllers/lease.h"
#include "aggregator/controllers/rehearsal.h"
#include "aggregator/daemon/settings.h"

namespace allot::aggregator {

/// All that acts on the cluster unasked: the controllers, which run while this replica leads, and the webhook, on a
/// server of its own so that no other request can hold up a pod's creation. Its arguments must outlive it.
class Enforcer {
 public:
  Enforcer(api::Service& service, const Settings& settings);

 private:
  struct Term;
  using Clock = std::chrono::steady_clock;

  /// Without a Lease this replica always leads.
  uint64_t term() const { return lease_ ? lease_->term() : 1; }
  void lead(const std::stop_token& stop);
  /// Whether this replica's controller keeps up, or is about to.
  bool places() const { return Clock::now() < placesUntil_.load(); }
  void serveWebhook();

  api::Service& service_;
  const Settings& settings_;
  std::atomic<Clock::time_point> placesUntil_{};
  std::optional<Lease> lease_;
  std::optional<Rehearsal> rehearsal_;
  std::jthread leader_;
  std::optional<http::Server> webhook_;
};

}  // namespace allot::aggregator
