#pragma once

#include "shared/http/message.h"
#include "shared/http/stream.h"

// The two ways in which an HTTP connection becomes a plain stream of bytes. Both throw the server's refusal as
// http::errorOf makes it, and http::StreamError.
namespace allot::cli {

struct UpgradeRequest {
  std::string host;
  std::string target;
  http::HeaderList headers;
  Duration timeout{};
};

/// Asks for an aggregator's tunnel. See shared/http/tunnel.h.
void upgradeToTunnel(http::Stream& connection, const UpgradeRequest& request);

/// Asks the API server to forward one port of a pod, over a WebSocket. The result reads and writes that port.
std::unique_ptr<http::Stream> upgradeToPortForward(std::unique_ptr<http::Stream> connection,
                                                   const UpgradeRequest& request);

}  // namespace allot::cli
