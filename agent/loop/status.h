#pragma once

#include <atomic>
#include <list>
#include <memory>

#include "agent/loop/settings.h"
#include "agent/uplink/sender.h"
#include "shared/http/server.h"

namespace allot::agent {

/// What the main loop tells the agent's own endpoints.
struct Status {
  std::atomic<int64_t> cgroups = 0, reports = 0, kills = 0;
};

/// Serves /healthz, /readyz and /metrics on `--listen`. Null where that is "off", or is empty and the usual address is
/// taken. The arguments must outlive the server.
std::unique_ptr<http::Server> serveStatus(const Settings& settings, const Status& status, uplink::Spool& spool,
                                          const std::list<uplink::Sender>& senders);

}  // namespace allot::agent
