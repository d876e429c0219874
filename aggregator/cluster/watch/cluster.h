#pragma once

#include <functional>
#include <thread>

#include "aggregator/cluster/cache/caches.h"
#include "aggregator/cluster/files/documents.h"
#include "shared/kube/client.h"

namespace allot {

/// Keeps `caches` up with a cluster, on threads of its own, through every failure. Its arguments must outlive it.
class ClusterWatch {
 public:
  /// `onMetrics` is called after each answer of metrics.k8s.io. With `vendors`, their kinds are watched beside ours.
  ClusterWatch(const std::shared_ptr<kube::Cluster>& cluster, Caches& caches, SpecSink& specs, bool vendors,
               std::function<void()> onMetrics);
  ~ClusterWatch();

 private:
  std::vector<std::jthread> threads_;
};

/// Reads a cluster once. With `ns`, only that namespace's pods, which needs no rights beyond it.
void listCluster(const std::shared_ptr<kube::Cluster>& cluster, const std::string& ns, Caches& caches,
                 const Progress& progress);

}  // namespace allot
