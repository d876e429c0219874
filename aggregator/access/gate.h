#pragma once

#include "aggregator/access/tokens.h"
#include "aggregator/access/verdict.h"
#include "aggregator/api/service.h"

namespace allot::access {

/// Stands between the server and the routes: finds out who calls, what they may do, and logs what they change.
/// Thread-safe.
class Gate {
 public:
  struct Options {
    Tokens::Sources tokens;
    bool kubernetes = false, vendors = false;
    /// Without any way to tell callers apart, whoever reaches the server is the operator.
    bool open() const { return !tokens.any() && !kubernetes; }
  };

  /// `service` must outlive it.
  Gate(api::Service& service, const Options& options);

  /// As http::Server::Options::admit.
  http::Admitted admit(const http::Request& head, http::Blocking patience);

 private:
  struct Asked;

  /// Empty where it would have to wait.
  std::optional<Verdict> judge(const http::Request& head, const Asked& asked, http::Blocking patience);
  http::Response serve(const http::Request& request, const Asked& asked, const Verdict& verdict);
  /// Ends a stream once its caller has lost the right to it.
  void keepChecking(http::Response& response, const http::Request& request, const Asked& asked, bool confined);

  api::Service& service_;
  const bool open_, vendors_;
  Tokens tokens_;
  std::optional<Reviews> reviews_;
};

}  // namespace allot::access
