#pragma once

#include <functional>

#include "shared/http/proxy.h"
#include "shared/http/tls_stream.h"

namespace allot::http {

using Dialer = std::function<std::unique_ptr<Stream>(Duration timeout, const std::stop_token& stop)>;

/// The way to a server. With neither member, it is a TCP connection.
struct Route {
  std::optional<Proxy> proxy;
  Dialer dial;  ///< Opens a stream that ends at the server, such as a forwarded port.
};

/// Opens connections to one server: along its route, and then with TLS if its origin asks for that.
class Connector {
 public:
  Connector(Origin origin, TlsOptions tls, Route route);

  /// Both throw Fault::Unreachable, with a message that names the server and the proxy.
  std::unique_ptr<Stream> connect(Duration timeout, const std::stop_token& stop);
  /// As `connect`, but if there is a `forwardingProxy`, the stream ends there.
  std::unique_ptr<Stream> connectForRequests(Duration timeout, const std::stop_token& stop);

  /// An HTTP proxy takes plain requests one by one, with whole URLs, and may allow tunnels only to port 443.
  const Proxy* forwardingProxy() const;
  const Origin& origin() const { return origin_; }

 private:
  std::unique_ptr<Stream> open(bool tunnels, Duration timeout, const std::stop_token& stop);
  std::unique_ptr<Stream> openProxy(bool tunnels, Duration timeout, const std::stop_token& stop);

  Origin origin_;
  TlsOptions options_;
  Route route_;
  std::optional<TlsConnector> serverTls_;
  std::optional<TlsConnector> proxyTls_;
};

}  // namespace allot::http
