#include "aggregator/cluster/watch/cluster.h"

#include "aggregator/cluster/watch/cache_filler.h"
#include "aggregator/cluster/watch/metrics_api.h"
#include "shared/base/wait.h"

namespace allot {
namespace {

constexpr Duration kMetricsEvery = 15s;

bool everyNodeHasAgent(const Snapshot& snapshot) {
  for (const auto& entry : snapshot.nodes()) {
    if (snapshot.freshObservation(entry.first) == nullptr) return false;
  }
  return !snapshot.nodes().empty();
}

}  // namespace

ClusterWatch::ClusterWatch(const std::shared_ptr<kube::Cluster>& cluster, Caches& caches, SpecSink& specs, bool vendors,
                           std::function<void()> onMetrics) {
  auto fillers = kindFillers(caches, vendors);
  fillers.push_back(nodeFiller(caches));
  fillers.push_back(podFiller(caches));
  for (auto& filler : fillers) {
    filler->recordIn(specs);
    threads_.emplace_back([cluster, own = std::move(filler)](const std::stop_token& stop) {
      kube::watch(cluster, {own->path()}, *own, stop);
    });
  }

  threads_.emplace_back([cluster, &caches, onMetrics = std::move(onMetrics)](const std::stop_token& stop) {
    kube::Client client(cluster, stop);
    do {
      if (everyNodeHasAgent(caches.snapshotOfNodes())) continue;
      if (auto metrics = fetchMetrics(client, "")) {
        caches.usage.setMetrics(std::move(*metrics));
        onMetrics();
      }
    } while (sleepFor(kMetricsEvery, stop));
  });
}

ClusterWatch::~ClusterWatch() {
  for (auto& thread : threads_) thread.request_stop();
}

void listCluster(const std::shared_ptr<kube::Cluster>& cluster, const std::string& ns, Caches& caches,
                 const Progress& progress) {
  kube::Client client(cluster);
  const auto listOrThrow = [&](CacheFiller& filler) {
    filler.reportProgress(progress);
    kube::list(client, {filler.path()}, filler);
  };
  listOrThrow(*podFiller(caches, ns));
  if (ns.empty()) {
    listOrThrow(*nodeFiller(caches));
    for (const auto& filler : kindFillers(caches, true)) {
      try {
        kube::list(client, {filler->path()}, *filler);
      } catch (const Error& error) {
        filler->health(&error);
      }
    }
  } else {
    caches.nodeHealth.set({Health::State::NotGiven});
  }
  if (auto metrics = fetchMetrics(client, ns)) caches.usage.setMetrics(std::move(*metrics));
}

}  // namespace allot
