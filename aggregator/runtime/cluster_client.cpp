#include "aggregator/runtime/cluster_client.h"

#include <utility>

namespace allot::runtime {

ApiServerClient::ApiServerClient(std::shared_ptr<kube::Cluster> cluster, std::stop_token abort,
                                 kube::Client::RetryAfter retryAfter)
    : cluster_(std::move(cluster)), abort_(std::move(abort)), retryAfter_(retryAfter) {}

http::Response ApiServerClient::send(const http::Request& request, Duration timeout) {
  std::list<kube::Client> borrowed;
  {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) idle_.emplace_back(cluster_, abort_, retryAfter_);
    borrowed.splice(borrowed.begin(), idle_, idle_.begin());
  }
  // If this throws, the connection is closed and not used again.
  http::Response response = borrowed.front().send(request, timeout);
  const std::lock_guard lock(mutex_);
  idle_.splice(idle_.begin(), borrowed);
  return response;
}

}  // namespace allot::runtime
