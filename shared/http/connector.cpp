#include "shared/http/connector.h"

#include "shared/base/cancellation.h"
#include "shared/base/error.h"
#include "shared/http/proxy_tunnel.h"

namespace allot::http {

Connector::Connector(Origin origin, TlsOptions tls, Route route)
    : origin_(std::move(origin)), options_(std::move(tls)), route_(std::move(route)) {}

const Proxy* Connector::forwardingProxy() const {
  const bool forwards = route_.proxy && route_.proxy->scheme != Proxy::Scheme::Socks5 && !origin_.tls;
  return forwards ? &*route_.proxy : nullptr;
}

std::unique_ptr<Stream> Connector::connect(Duration timeout, const std::stop_token& stop) {
  return open(true, timeout, stop);
}

std::unique_ptr<Stream> Connector::connectForRequests(Duration timeout, const std::stop_token& stop) {
  return open(forwardingProxy() == nullptr, timeout, stop);
}

std::unique_ptr<Stream> Connector::open(bool tunnels, Duration timeout, const std::stop_token& stop) {
  try {
    std::unique_ptr<Stream> stream;
    if (route_.dial) {
      stream = route_.dial(timeout, stop);
    } else if (route_.proxy) {
      stream = openProxy(tunnels, timeout, stop);
    } else {
      stream = connectTcp(origin_.host, origin_.port, timeout, stop);
    }
    if (!origin_.tls) return stream;
    if (!serverTls_) serverTls_.emplace(options_);
    return serverTls_->secure(std::move(stream), origin_.host, timeout);
  } catch (const StreamError& error) {
    throwIfCancelled();
    fail(Fault::Unreachable, "can't reach {}: {}", origin_.url(), error.what());
  }
}

std::unique_ptr<Stream> Connector::openProxy(bool tunnels, Duration timeout, const std::stop_token& stop) {
  const Proxy& proxy = *route_.proxy;
  try {
    std::unique_ptr<Stream> stream = connectTcp(proxy.host, proxy.port, timeout, stop);
    if (proxy.scheme == Proxy::Scheme::Https) {
      // kubectl checks a proxy against the cluster's authority, and most other programs against the system's.
      TlsOptions options = options_;
      options.serverName.clear();
      options.alsoSystemAuthorities = true;
      if (!proxyTls_) proxyTls_.emplace(options);
      stream = proxyTls_->secure(std::move(stream), proxy.host, timeout);
    }
    if (tunnels) openTunnel(*stream, proxy, origin_, timeout);
    return stream;
  } catch (const StreamError& error) {
    throw StreamError(fmt::format("the proxy {}: {}", proxy.url(), error.what()), error.timedOut());
  }
}

}  // namespace allot::http
