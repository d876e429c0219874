#pragma once

#include "cli/session/options.h"

namespace allot::api {
struct Service;
}

namespace allot::cli {

/// Where answers come from: an aggregator, or the same routes run in this process on files or on a cluster.
///
/// The first of these that is given counts: -f, --server, --kubeconfig or --context, ALLOT_SERVER, the default
/// kubeconfig, and last the aggregator on this host.
class Source {
 public:
  /// With `needsAggregator`, the default kubeconfig is not used.
  Source(const Options& options, bool needsAggregator);
  ~Source();

  /// The namespace that a list of pods is held to, as in kubectl: -n, else a kubeconfig's own. Empty for all.
  std::string podNamespace() const;

  /// The body of a successful answer; anything else throws. With `onlyNamespace`, a cluster is asked for no more than
  /// that namespace's pods.
  std::string send(http::Request request, const std::string& onlyNamespace = {});
  /// As http::Client::stream, from an aggregator.
  void stream(http::Request request, const std::function<bool(std::string_view)>& onLine);
  /// As http::Client::download, from an aggregator.
  void download(http::Request request, const std::function<void(std::string_view)>& onPiece);

 private:
  void load(const std::string& onlyNamespace);

  const Options& options_;
  std::optional<Endpoint> endpoint_;
  bool usesDefaultServer_ = false;
  std::optional<kube::Config> config_;
  std::unique_ptr<api::Service> service_;
};

}  // namespace allot::cli
