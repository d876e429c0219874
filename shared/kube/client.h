#pragma once

#include <memory>
#include <mutex>

#include "shared/kube/exec_plugin.h"

namespace allot::kube {

/// A cluster, and the credential of the moment for it. Thread-safe: all clients share one, so a plugin runs once.
class Cluster {
 public:
  /// Each write, and each new try of one, is sent only while `mayWrite` says so.
  explicit Cluster(Config config, std::function<bool()> mayWrite = {})
      : config_(std::move(config)), mayWrite_(std::move(mayWrite)) {}
  const Config& config() const { return config_; }
  bool mayWrite() const { return !mayWrite_ || mayWrite_(); }

  Credential credential(const std::stop_token& stop);
  /// The server refused `stale`: the next call gets a fresh one.
  void discard(const Credential& stale);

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
  /// Hurried is for those who have their own deadline, and so take a request to wait as the answer.
  enum class Pace { Patient, Hurried };
  explicit Client(std::shared_ptr<Cluster> cluster, std::stop_token stop = {}, Pace pace = Pace::Patient)
      : cluster_(std::move(cluster)), stop_(std::move(stop)), pace_(pace) {}

  /// With `onLine`, as http::Client::stream.
  http::Response send(http::Request request, Duration timeout = http::kClientTimeout,
                      const std::function<bool(std::string_view)>& onLine = {});
  /// The body of a successful answer. Anything else throws with the API server's own words.
  std::string call(std::string method, std::string target, std::string body = {},
                   std::string contentType = "application/json");

 private:
  http::Client& connectionFor(const Credential& credential);

  std::shared_ptr<Cluster> cluster_;
  std::stop_token stop_;
  Pace pace_;
  http::TlsOptions tls_;
  std::optional<http::Client> connection_;
};

}  // namespace allot::kube
