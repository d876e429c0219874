#pragma once

#include "cli/connect/installation.h"
#include "shared/program/endpoint.h"

namespace allot::cli {

/// One connection to an aggregator, with the caller's credential. It connects when it is first used. For one thread at
/// a time.
class Aggregator {
 public:
  using Exchange = std::function<http::Response(http::Client&, const http::Request&)>;

  virtual ~Aggregator() = default;

  /// Gives `request` the credential, and has `run` send it.
  virtual http::Response exchange(http::Request request, const Exchange& run) = 0;
  /// As http::Client::send.
  virtual http::Response send(const http::Request& request, Duration timeout);

  /// For messages.
  virtual std::string name() const = 0;
  /// The replica that gets the next request, where that is known. Each has a history, and so cursors, of its own.
  virtual std::string replica() { return {}; }
  /// Whether compressing an answer takes less time than it saves.
  virtual bool gainsFromGzip() const { return true; }
  /// A second connection, for another thread. It is thread-safe.
  virtual std::unique_ptr<Aggregator> another() const = 0;
};

/// It warns on standard error if the token would cross a network unencrypted.
std::unique_ptr<Aggregator> aggregatorAt(const http::Origin& server, const Credentials& credentials);

/// Reaches it through the API server, as the kubeconfig's user.
std::unique_ptr<Aggregator> installedAggregator(std::shared_ptr<kube::Cluster> cluster, Installation installation);

}  // namespace allot::cli
