#pragma once

#include <memory>
#include <mutex>

#include "shared/kube/exec_plugin.h"

namespace allot::kube {

/// A connection for a request that leaves HTTP, such as a WebSocket's.
struct ApiConnection {
  std::unique_ptr<http::Stream> stream;
  http::HeaderList headers;  ///< Those that say who asks.
  Credential credential;     ///< The one to discard after a 401.
};

/// A cluster's configuration and current credential. It is thread-safe. All clients share one, so that an exec plugin
/// runs only once.
class Cluster {
 public:
  /// `mayWrite` is asked before every write and every retry of one. If it says no, the write fails unsent.
  explicit Cluster(Config config, std::function<bool()> mayWrite = {})
      : config_(std::move(config)), mayWrite_(std::move(mayWrite)) {}
  const Config& config() const { return config_; }
  bool mayWrite() const { return !mayWrite_ || mayWrite_(); }

  Credential credential(const std::stop_token& stop);
  /// Call this when the server has refused `stale`. The next call of `credential` then gets a fresh one.
  void discard(const Credential& stale);

  /// Connects to the API server, through any proxy, and with TLS and the client certificate.
  ApiConnection connect(Duration timeout, const std::stop_token& stop);

 private:
  const Config config_;
  const std::function<bool()> mayWrite_;
  std::mutex mutex_;
  std::optional<Credential> current_;
};

/// Requests to the API server, with credentials. It tries once more after a 401, and waits as `Retry-After` says.
/// For one thread at a time.
class Client {
 public:
  /// What to do when the server asks us to wait. A caller with its own deadline ignores that, and gets the response.
  enum class RetryAfter { Wait, Ignore };
  explicit Client(std::shared_ptr<Cluster> cluster, std::stop_token stop = {}, RetryAfter retryAfter = RetryAfter::Wait)
      : cluster_(std::move(cluster)), stop_(std::move(stop)), retryAfter_(retryAfter) {}

  /// With `onLine`, the body is streamed, as by http::Client::stream.
  http::Response send(http::Request request, Duration timeout = http::kClientTimeout,
                      const std::function<bool(std::string_view)>& onLine = {});
  /// Returns the body of a successful response. Any other response is thrown, as by http::errorOf.
  std::string call(std::string method, std::string target, std::string body = {},
                   std::string contentType = "application/json");

 private:
  http::Client& connectionFor(const Credential& credential);

  std::shared_ptr<Cluster> cluster_;
  std::stop_token stop_;
  RetryAfter retryAfter_;
  http::TlsOptions tls_;
  std::optional<http::Client> connection_;
};

}  // namespace allot::kube
