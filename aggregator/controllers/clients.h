#pragma once

#include <functional>
#include <list>

#include "shared/kube/client.h"

namespace allot {

/// A few connections to the API server, for requests that needn't wait for each other. For one thread.
class Clients {
 public:
  Clients(const std::shared_ptr<kube::Cluster>& cluster, const std::stop_token& stop);

  kube::Client& any() { return clients_.front(); }
  /// Calls `work` for each number below `count`, concurrently, and returns once all are done. `work` must not throw.
  void forEach(size_t count, const std::function<void(kube::Client&, size_t)>& work);

 private:
  std::list<kube::Client> clients_;
};

}  // namespace allot
