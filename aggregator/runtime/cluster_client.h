#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <stop_token>

#include "shared/kube/client.h"

namespace allot::runtime {

/// The way to the API server. Tests replace it. Thread-safe.
class ClusterClient {
 public:
  virtual ~ClusterClient() = default;
  /// Throws an Error where no answer comes.
  virtual http::Response send(const http::Request& request, Duration timeout) = 0;
};

/// Reaches a real API server. It keeps as many connections as have been in use at once.
class ApiServerClient : public ClusterClient {
 public:
  /// A stop of `abort` ends the requests that are under way.
  explicit ApiServerClient(std::shared_ptr<kube::Cluster> cluster, std::stop_token abort = {},
                           kube::Client::RetryAfter retryAfter = kube::Client::RetryAfter::Wait);

  http::Response send(const http::Request& request, Duration timeout) override;

 private:
  const std::shared_ptr<kube::Cluster> cluster_;
  const std::stop_token abort_;
  const kube::Client::RetryAfter retryAfter_;
  std::mutex mutex_;
  std::list<kube::Client> idle_;
};

}  // namespace allot::runtime
