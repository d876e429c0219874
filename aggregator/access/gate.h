#pragma once

#include "aggregator/access/authorize.h"
#include "aggregator/access/reviews.h"
#include "aggregator/access/tokens.h"

namespace allot::access {

/// Stands between the server and the routes. It authenticates each caller, authorizes their request, and logs what they
/// change. Thread-safe.
class Gate {
 public:
  struct Options {
    Tokens::Sources tokens;
    bool kubernetes = false;  ///< Ask Kubernetes about tokens that no file lists.
    bool vendors = false;     ///< The vendors' CRDs are watched too.
    /// Without any way to tell callers apart, whoever reaches the server is the operator.
    bool open() const { return !tokens.any() && !kubernetes; }
  };

  /// `service` must outlive it.
  Gate(api::Service& service, const Options& options);

  /// As http::Server::Options::admit.
  http::Admitted admit(const http::Request& head, http::Blocking blocking);

 private:
  /// It is empty for a request that leads to no route.
  using Routed = std::optional<api::RoutedRequest>;

  /// Empty if it would have to wait for Kubernetes, and may not. Throws if the caller is unknown.
  std::optional<Decision> decide(const http::Request& head, const Routed& routed, http::Blocking blocking);
  /// For a caller whom Kubernetes knows as `user`, and who may ask to be taken for another.
  std::optional<Decision> decideByRbac(const http::Request& head, const Routed& routed, Bearer bearer, User user);
  http::Response serve(const http::Request& request, const Routed& routed, const Decision& decision);
  /// Makes a stream end once its caller has lost the right to it.
  void recheckWhileStreaming(http::Response& response, const http::Request& request, const Routed& routed,
                             bool limited);

  api::Service& service_;
  const bool open_;
  const bool vendorCrds_;
  Tokens tokens_;
  std::optional<Reviews> reviews_;
};

}  // namespace allot::access
