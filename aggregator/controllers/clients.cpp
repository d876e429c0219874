#include "aggregator/controllers/clients.h"

#include <atomic>
#include <thread>

namespace allot {

static constexpr size_t kConnections = 8;

Clients::Clients(const std::shared_ptr<kube::Cluster>& cluster, const std::stop_token& stop) {
  for (size_t i = 0; i < kConnections; ++i) clients_.emplace_back(cluster, stop);
}

void Clients::forEach(size_t count, const std::function<void(kube::Client&, size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> threads;
  for (kube::Client& client : clients_) {
    if (threads.size() == count) break;
    threads.emplace_back([&] {
      for (size_t i = next++; i < count; i = next++) work(client, i);
    });
  }
}

}  // namespace allot
