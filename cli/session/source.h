#pragma once

#include "cli/session/destination.h"
#include "cli/session/in_process.h"

namespace allot::cli {

/// Where answers come from: an aggregator, or the same routes run in this process on files or on a cluster.
///
/// On a cluster, a question goes to the aggregator that is installed there. If that gives no answer, the cluster is
/// read directly, with a note. A change always goes straight to the API server, in the user's own name.
class Source {
 public:
  /// With `needsAggregator`, a failure of the aggregator is final. If the default kubeconfig leads to none, the one on
  /// this host is asked.
  Source(const Options& options, bool needsAggregator);

  /// The namespace that a list of pods is held to, as in kubectl: -n, else a kubeconfig's own. Empty for all.
  std::string podNamespace() const;

  /// The body of a successful answer; anything else throws. With `onlyNamespace`, a cluster is asked for no more than
  /// that namespace's pods.
  std::string send(const http::Request& request, const std::string& onlyNamespace = {});
  /// As http::Client::stream, from an aggregator.
  void stream(const http::Request& request, const std::function<bool(std::string_view)>& onLine);
  /// As http::Client::download, from an aggregator.
  void download(const http::Request& request, const std::function<void(std::string_view)>& onPiece);
  /// As Aggregator::replica.
  std::string replica() { return destination_.aggregator->replica(); }

 private:
  void requireAggregator();
  /// Looks once. Returns whether the cluster has one.
  bool findInstalled();
  std::string askInstalledOrDirectly(const http::Request& request, const std::string& onlyNamespace);
  std::string askAggregator(http::Request request);
  std::string answerInProcess(const http::Request& request, const std::string& onlyNamespace);
  bool mayFallBackAfter(const Error& failure) const;
  /// Prints it on standard error, unless it has just done so.
  void printNote(const std::string& text);

  const Options& options_;
  Destination destination_;
  std::optional<InProcess> inProcess_;
  bool lookedForInstalled_ = false;
  /// An aggregator that can't be reached is left alone until then, so that each request doesn't wait for it anew.
  std::chrono::steady_clock::time_point retryAt_;
  std::string lastNote_;
};

}  // namespace allot::cli
