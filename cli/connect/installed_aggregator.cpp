#include "cli/connect/aggregator.h"
#include "cli/connect/replicas.h"
#include "shared/base/cancellation.h"
#include "shared/http/tunnel.h"
#include "shared/json/writer.h"

namespace allot::cli {
namespace {

std::string headerFor(const kube::Impersonation& impersonation) {
  return json::objectText([&](json::Writer& out) {
    out.field("user", impersonation.user);
    out.field("uid", impersonation.uid);
    out.field("groups", impersonation.groups);
    out.field("extra", impersonation.extra);
  });
}

/// It stays with one replica until that fails.
class InstalledAggregator final : public Aggregator {
 public:
  InstalledAggregator(std::shared_ptr<kube::Cluster> cluster, Installation installation)
      : cluster_(std::move(cluster)), installation_(std::move(installation)) {}

  http::Response exchange(http::Request request, const Exchange& run) override {
    http::Client& client = *connect().client;
    if (!credential_.token.empty()) request.headers["authorization"] = "Bearer " + credential_.token;
    if (const kube::Impersonation& impersonation = cluster_->config().impersonation; !impersonation.empty())
      request.headers[std::string(http::kImpersonationHeader)] = headerFor(impersonation);
    try {
      http::Response response = run(client, request);
      const bool isUnavailable = response.status == 503;
      if (isUnavailable) connected_.reset();
      return response;
    } catch (const Error&) {
      connected_.reset();
      throw;
    }
  }

  /// Since the last request, the replica may have gone or the credential have expired. Then it starts afresh.
  http::Response send(const http::Request& request, Duration timeout) override {
    if (!connected_ || request.method != "GET") return Aggregator::send(request, timeout);
    try {
      http::Response response = Aggregator::send(request, timeout);
      if (response.status != 401) return response;
      cluster_->discard(credential_);
    } catch (const http::ConnectionLost& lost) {
      if (lost.details().timedOut) throw;
    } catch (const Error& error) {
      if (error.fault() != Fault::Unreachable) throw;
    }
    return Aggregator::send(request, timeout);
  }

  std::string name() const override { return "the aggregator in namespace " + quote(installation_.ns); }
  std::string replica() override { return connect().pod; }
  std::unique_ptr<Aggregator> another() const override { return installedAggregator(cluster_, installation_); }

 private:
  ConnectedReplica& connect() {
    kube::Credential current = cluster_->credential(currentCancellation());
    if (current.token.empty() && current.certificate.empty()) {
      fail(Fault::Unauthorized,
           "the kubeconfig has no token or client certificate for this API server, and {} needs one", name());
    }
    if (current.certificate != credential_.certificate) connected_.reset();
    credential_ = std::move(current);
    if (connected_) return *connected_;
    return connected_.emplace(
        within("can't reach " + name(), [&] { return connectToReplica(cluster_, installation_, credential_); }));
  }

  const std::shared_ptr<kube::Cluster> cluster_;
  const Installation installation_;
  kube::Credential credential_;
  std::optional<ConnectedReplica> connected_;
};

}  // namespace

std::unique_ptr<Aggregator> installedAggregator(std::shared_ptr<kube::Cluster> cluster, Installation installation) {
  return std::make_unique<InstalledAggregator>(std::move(cluster), std::move(installation));
}

}  // namespace allot::cli
