#pragma once

#include "aggregator/api/service.h"
#include "aggregator/controllers/placement.h"
#include "aggregator/controllers/scaling.h"
#include "aggregator/daemon/settings.h"

namespace allot::aggregator {

/// What `--enforce` switches on: the controllers, and the webhook on a server of its own, so that no other
/// request can hold up a pod's creation. Its arguments must outlive it.
class Enforcer {
 public:
  Enforcer(api::Service& service, const Settings& settings);

 private:
  void serveWebhook(api::Service& service, const Settings& settings);

  std::optional<PlacementController> controller_;
  std::optional<http::Server> webhook_;
  std::optional<ScalingController> scaling_;
};

}  // namespace allot::aggregator
