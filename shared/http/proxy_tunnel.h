#pragma once

#include "shared/http/proxy.h"
#include "shared/http/stream.h"

namespace allot::http {

/// Asks the proxy at the other end of `stream` to connect it to `server`. The proxy resolves the server's name.
void openTunnel(Stream& stream, const Proxy& proxy, const Origin& server, Duration timeout);

/// The value of an Authorization or Proxy-Authorization header.
std::string basicAuthorization(std::string_view user, std::string_view password);

}  // namespace allot::http
