#include "aggregator/cluster/watch/cluster.h"

#include <atomic>

#include "aggregator/cluster/files/health_records.h"
#include "aggregator/cluster/kinds/basic_kinds.h"
#include "aggregator/cluster/watch/cache_filler.h"
#include "aggregator/cluster/watch/metrics_api.h"
#include "aggregator/runtime/loop/loop.h"
#include "shared/base/cancellation.h"

namespace allot {
namespace {

constexpr Duration kMetricsEvery = 15s;

bool everyNodeHasAgent(const Snapshot& snapshot) {
  for (const auto& entry : snapshot.nodes()) {
    if (snapshot.freshObservation(entry.first) == nullptr) return false;
  }
  return !snapshot.nodes().empty();
}

/// Answers wait only for nodes and pods. A short wait for the other kinds keeps the first answers from being unknown.
void awaitFirstLists(Caches& caches) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + 2s;
  const auto isPending = [](const auto& kind) { return kind.second->health.state == Health::State::Pending; };
  for (uint64_t seen = 0; Clock::now() < deadline;) {
    const Snapshot snapshot = caches.snapshotOfObjects();
    if (std::ranges::none_of(*snapshot.kinds, isPending)) return;
    seen = caches.changes.await(seen, std::chrono::ceil<Duration>(deadline - Clock::now()));
  }
}

using Fillers = std::vector<std::unique_ptr<CacheFiller>>;

/// Lists kinds on a few threads of its own. One that fails is marked so. Its destructor stops the lists that still run.
class KindLister {
 public:
  KindLister(const std::shared_ptr<kube::Cluster>& cluster, Fillers fillers) : fillers_(std::move(fillers)) {
    constexpr size_t kMaxThreads = 4;
    for (size_t i = 0; i < std::min(fillers_.size(), kMaxThreads); ++i)
      threads_.emplace_back([this, cluster] { listSome(cluster, stop_.get_token()); });
  }
  KindLister(KindLister&&) = delete;
  ~KindLister() { stop_.request_stop(); }

  void await() {
    const std::stop_callback onCancel(currentCancellation(), [this] { stop_.request_stop(); });
    for (std::jthread& thread : threads_) thread.join();
    throwIfCancelled();
  }

 private:
  void listSome(const std::shared_ptr<kube::Cluster>& cluster, const std::stop_token& stop) {
    kube::Client client(cluster, stop);
    for (size_t next = taken_++; next < fillers_.size() && !stop.stop_requested(); next = taken_++) {
      CacheFiller& filler = *fillers_[next];
      filler.discoverIn(cluster, stop);
      try {
        kube::list(client, {filler.path()}, filler);
      } catch (const Error& error) {
        if (!stop.stop_requested()) filler.health(&error);
      }
    }
  }

  Fillers fillers_;
  std::atomic<size_t> taken_ = 0;
  std::stop_source stop_;
  std::vector<std::jthread> threads_;
};

Fillers fillersFor(Breadth breadth, Caches& caches) {
  Fillers fillers = kindFillers(caches, true);
  std::erase_if(fillers, [&](const auto& filler) {
    if (breadth == Breadth::Everything || isBasicKind(*findKind(filler->kind()))) return false;
    return breadth == Breadth::Basic || !isIntermediateKind(filler->kind());
  });
  return fillers;
}

/// For the kinds of controller that the listed pods have.
Fillers controllerFillers(Caches& caches, const std::string& ns) {
  std::set<std::string> kinds;
  const PodCache::IndexPtr pods = caches.pods.index();
  for (const PodPtr& pod : pods->all) kinds.insert(pod->scheduling.controllerKind);
  Fillers fillers;
  for (const std::string& kind : kinds) {
    if (isIntermediateKind(kind)) fillers.push_back(kindFiller(caches, findKind(kind)->resource, ns));
  }
  return fillers;
}

}  // namespace

ClusterWatch::ClusterWatch(const std::shared_ptr<kube::Cluster>& cluster, Caches& caches, SpecSink& specs, bool vendors,
                           std::function<void()> onMetrics) {
  Fillers fillers;
  fillers.push_back(nodeFiller(caches));
  fillers.push_back(podFiller(caches));
  std::ranges::move(kindFillers(caches, vendors), std::back_inserter(fillers));
  specs.listBegan(kFromListHealth);
  for (auto& filler : fillers) filler->recordIn(specs);
  specs.listEnded(kFromListHealth);
  for (auto& filler : fillers) {
    threads_.emplace_back([cluster, own = std::move(filler)](const std::stop_token& stop) {
      own->discoverIn(cluster, stop);
      kube::watch(cluster, {own->path()}, *own, stop);
    });
  }

  const auto pollMetrics = [cluster, &caches, onMetrics = std::move(onMetrics)](const std::stop_token& stop) {
    if (everyNodeHasAgent(caches.snapshotOfNodes())) return kMetricsEvery;
    kube::Client client(cluster, stop);
    if (auto metrics = fetchMetrics(client, "")) {
      caches.usage.setMetrics(std::move(*metrics));
      onMetrics();
    }
    return kMetricsEvery;
  };
  threads_.push_back(runtime::startLoop({.activity = "reading metrics.k8s.io"}, pollMetrics));
  awaitFirstLists(caches);
}

ClusterWatch::~ClusterWatch() {
  for (auto& thread : threads_) thread.request_stop();
}

void listCluster(const std::shared_ptr<kube::Cluster>& cluster, const std::string& ns, Caches& caches,
                 const Progress& progress, Breadth breadth) {
  kube::Client client(cluster);
  const auto listOrThrow = [&](CacheFiller& filler) {
    filler.reportProgress(progress);
    kube::list(client, {filler.path()}, filler);
  };
  if (ns.empty()) {
    // The nodes come first and alone, so that a bad credential or address is tried only once.
    listOrThrow(*nodeFiller(caches));
    KindLister others(cluster, fillersFor(breadth, caches));
    listOrThrow(*podFiller(caches));
    others.await();
  } else {
    listOrThrow(*podFiller(caches, ns));
    caches.nodeHealth.set({Health::State::NotGiven});
    KindLister(cluster, controllerFillers(caches, ns)).await();
  }
  if (auto metrics = fetchMetrics(client, ns)) caches.usage.setMetrics(std::move(*metrics));
}

}  // namespace allot
