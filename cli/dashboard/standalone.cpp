#include "cli/dashboard/standalone.h"

#include <algorithm>

#include "aggregator/api/router/router.h"
#include "aggregator/api/service.h"
#include "aggregator/cluster/files/files.h"
#include "aggregator/cluster/files/scheduler_config.h"
#include "aggregator/cluster/watch/cluster.h"
#include "aggregator/recording/intake.h"
#include "aggregator/recording/samples.h"
#include "cli/session/manifests.h"

namespace allot::cli {
namespace {

constexpr HistoryLimits kHistoryInMemory{.retention = 6h};
/// A little less than the time between the page's refreshes.
constexpr Duration kNamespaceFreshFor = 4s;

class WatchedCluster {
 public:
  WatchedCluster(const std::shared_ptr<kube::Cluster>& cluster, const std::string& schedulerConfig)
      : service_(Origin::Cluster, std::nullopt, cluster) {
    service_.historyLimits = kHistoryInMemory;
    loadSchedulerConfig(schedulerConfig, service_.caches, &service_.specs);
    watch_.emplace(cluster, service_.caches, service_.specs, true,
                   [this] { recordClusterMetrics(service_.archive, service_.caches.snapshotOfNodes()); });
    recorder_.emplace(service_.caches, service_.db, service_.findings, service_.specs, service_.past, kHistoryInMemory,
                      service_.clock);
  }

  http::Response handle(const http::Request& request) { return api::handle(service_, request); }

 private:
  api::Service service_;
  std::optional<ClusterWatch> watch_;
  std::optional<Recorder> recorder_;
};

class ListedNamespace {
 public:
  explicit ListedNamespace(std::shared_ptr<kube::Cluster> cluster) : cluster_(std::move(cluster)) {}

  http::Response handle(const http::Request& request) {
    const api::Caller caller{.role = api::Caller::Role::Limited, .limited = true, .hasOptionalRights = false};
    const std::optional<api::RoutedRequest> routed = api::findRoute(request.method, http::parseTarget(request.target));
    if (!routed || routed->route->access.audience == api::Audience::AnyCaller)
      return api::handle(unlisted_, request, {.role = caller.role});
    if (routed->ns().empty()) fail(Fault::Forbidden, "you may not list all nodes and pods, so name a namespace");
    return api::handle(*serviceFor(routed->ns()), request, caller);
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::shared_ptr<api::Service> serviceFor(const std::string& ns) {
    const std::lock_guard lock(mutex_);
    if (listed_ && ns == ns_ && Clock::now() < staleAt_) return listed_;
    const auto fresh = std::make_shared<api::Service>(Origin::Cluster, std::nullopt, cluster_);
    listCluster(cluster_, ns, fresh->caches, [](std::string_view /*progress*/) {});
    recordListedKills(fresh->caches, fresh->db);
    ns_ = ns;
    staleAt_ = Clock::now() + kNamespaceFreshFor;
    return listed_ = fresh;
  }

  const std::shared_ptr<kube::Cluster> cluster_;
  api::Service unlisted_{Origin::Hosts, std::nullopt, nullptr};
  std::mutex mutex_;
  std::string ns_;
  std::shared_ptr<api::Service> listed_;
  Clock::time_point staleAt_;
};

}  // namespace

http::Handler answerFromFiles(const Options& options) {
  const auto service = std::make_shared<api::Service>(Origin::Files, std::nullopt, nullptr);
  loadSchedulerConfig(options.schedulerConfig, service->caches);
  const InputFiles input = findInput(options.files, options.kustomizations);
  refuseEmptyFolders(input);
  loadInput(input, service->caches, [](std::string_view /*progress*/) {});
  recordListedKills(service->caches, service->db);
  return [service](const http::Request& request) {
    return api::handle(*service, request, {.role = api::Caller::Role::Reader});
  };
}

bool maySeeWholeCluster(const std::shared_ptr<kube::Cluster>& cluster) {
  kube::Client client(cluster);
  return std::ranges::all_of(std::array{kNodeResource, kPodResource}, [&](const ApiResource& kind) {
    const http::Response response = client.send({.target = kind.path() + "?limit=1"});
    if (!response.ok() && response.status != 403) throw http::errorOf(response);
    return response.ok();
  });
}

http::Handler answerFromCluster(const std::shared_ptr<kube::Cluster>& cluster, const Options& options) {
  return std::bind_front(&WatchedCluster::handle, std::make_shared<WatchedCluster>(cluster, options.schedulerConfig));
}

http::Handler answerFromNamespaces(const std::shared_ptr<kube::Cluster>& cluster) {
  return std::bind_front(&ListedNamespace::handle, std::make_shared<ListedNamespace>(cluster));
}

}  // namespace allot::cli
