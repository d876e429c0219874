#pragma once

#include "cli/connect/installation.h"

namespace allot::cli {

/// One way to one replica of an installed aggregator.
struct TunnelEnd {
  Installation installation;
  std::string authority;
  std::string pod;
  Passage passage = Passage::Proxy;
};

/// A client whose connections run through the API server, with TLS from here to the aggregator inside. It sends
/// nothing to a peer whose certificate `end.authority` hasn't signed. It shows the certificate of `credential`, if any.
std::unique_ptr<http::Client> makeTunnelClient(const std::shared_ptr<kube::Cluster>& cluster, const TunnelEnd& end,
                                               const kube::Credential& credential, std::stop_token stop);

}  // namespace allot::cli
