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
  /// It waits up to two seconds for the first lists.
  ClusterWatch(const std::shared_ptr<kube::Cluster>& cluster, Caches& caches, SpecSink& specs, bool vendors,
               std::function<void()> onMetrics);
  ~ClusterWatch();

 private:
  std::vector<std::jthread> threads_;
};

/// Which kinds to list beside nodes and pods. Each includes those before it. The rest stay pending, so an answer that
/// does read one of them says so.
enum class Breadth {
  Basic,
  Owners,  ///< With the kinds that stand between a pod and its workload.
  Everything,
};

/// Reads a cluster once. With `ns`, only that namespace's pods and their controllers. It then needs no rights beyond
/// the namespace, and does without the controllers if it may not list them.
void listCluster(const std::shared_ptr<kube::Cluster>& cluster, const std::string& ns, Caches& caches,
                 const Progress& progress, Breadth breadth = Breadth::Everything);

}  // namespace allot
