#pragma once

#include "cli/connect/installation.h"

namespace allot::cli {

/// The reason of a failure to connect where the API server has refused the caller every way.
constexpr std::string_view kEveryWayForbidden = "Forbidden";

struct ConnectedReplica {
  std::string pod;
  std::unique_ptr<http::Client> client;
};

/// Connects to the first replica that is ready, or else to one that answers. Each way has a head start on the next, so
/// a firewall or a dead node costs only that long. Throws Fault::Unreachable, with what went wrong at each replica.
ConnectedReplica connectToReplica(const std::shared_ptr<kube::Cluster>& cluster, const Installation& installation,
                                  const kube::Credential& credential);

}  // namespace allot::cli
