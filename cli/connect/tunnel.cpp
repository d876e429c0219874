#include "cli/connect/tunnel.h"

#include "cli/connect/upgrade.h"
#include "shared/http/tls_stream.h"
#include "shared/http/tunnel.h"

namespace allot::cli {
namespace {

using StreamPtr = std::unique_ptr<http::Stream>;

http::Origin originOf(const Installation& installation) {
  return {.tls = true, .host = installation.serverName, .port = installation.port};
}

StreamPtr tunnelThrough(kube::ApiConnection api, const http::Origin& apiServer, const TunnelEnd& end,
                        Duration timeout) {
  const Installation& installation = end.installation;
  const std::string pods = fmt::format("{}/api/v1/namespaces/{}/pods", apiServer.prefix, http::escape(installation.ns));
  const std::string pod = http::escape(end.pod);
  const std::string port = http::escape(installation.port);
  UpgradeRequest request{.host = apiServer.authority(), .headers = std::move(api.headers), .timeout = timeout};
  if (end.passage == Passage::Proxy) {
    request.target = fmt::format("{}/https:{}:{}/proxy{}", pods, pod, port, http::kTunnelPath);
    upgradeToTunnel(*api.stream, request);
    return std::move(api.stream);
  }

  // Here we do ourselves what the proxy would: speak HTTPS to the pod, with no credential, to ask for the tunnel.
  request.target = fmt::format("{}/{}/portforward?ports={}", pods, pod, port);
  StreamPtr https = http::TlsConnector({.authority = end.authority})
                        .secure(upgradeToPortForward(std::move(api.stream), request), installation.serverName, timeout);
  upgradeToTunnel(
      *https,
      {.host = originOf(installation).authority(), .target = std::string(http::kTunnelPath), .timeout = timeout});
  return https;
}

StreamPtr dialTunnel(kube::Cluster& cluster, const TunnelEnd& end, Duration timeout, const std::stop_token& stop) {
  for (bool refreshed = false;; refreshed = true) {
    kube::ApiConnection api = cluster.connect(timeout, stop);
    const kube::Credential credential = api.credential;
    try {
      return tunnelThrough(std::move(api), cluster.config().server, end, timeout);
    } catch (const Error& error) {
      // A pod that is not found must not pass for an object that the aggregator hasn't found.
      if (error.fault() != Fault::Unauthorized || refreshed)
        throw Error(Fault::Unreachable, error.what(), error.cause());
      cluster.discard(credential);
    }
  }
}

}  // namespace

std::unique_ptr<http::Client> makeTunnelClient(const std::shared_ptr<kube::Cluster>& cluster, const TunnelEnd& end,
                                               const kube::Credential& credential, std::stop_token stop) {
  const http::TlsOptions tls{.authority = end.authority, .certificate = credential.certificate, .key = credential.key};
  const http::Dialer dial = [cluster, end](Duration timeout, const std::stop_token& stopDialing) {
    return dialTunnel(*cluster, end, timeout, stopDialing);
  };
  return std::make_unique<http::Client>(originOf(end.installation), tls, std::move(stop), http::Route{.dial = dial});
}

}  // namespace allot::cli
