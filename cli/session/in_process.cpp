#include "cli/session/in_process.h"

#include "aggregator/api/router/router.h"
#include "aggregator/api/service.h"
#include "aggregator/cluster/files/files.h"
#include "aggregator/cluster/files/scheduler_config.h"
#include "aggregator/cluster/watch/cluster.h"
#include "aggregator/recording/intake.h"
#include "aggregator/store/remote/cadvisor.h"
#include "cli/session/manifests.h"
#include "cli/session/supervisor.h"
#include "cli/session/verdict.h"
#include "core/model/notice_codes.h"
#include "shared/base/cancellation.h"
#include "shared/http/long_body.h"

namespace allot::cli {
namespace {

/// A view of nodes or pods shouldn't wait for kinds that only a simulation reads.
Breadth breadthFor(std::string_view target) {
  static const ByName<Breadth> kNarrower{
      {"/api/v1/nodes", Breadth::Basic},   {"/api/v1/cluster", Breadth::Basic},
      {"/api/v1/cgroups", Breadth::Basic}, {"/api/v1/extendedresources", Breadth::Basic},
      {"/api/v1/pods", Breadth::Owners},   {"/api/v1/workloads", Breadth::Owners},
      {"/api/v1/ooms", Breadth::Owners}};
  const Breadth* narrower = lookup(kNarrower, target.substr(0, target.find('?')));
  return narrower == nullptr ? Breadth::Everything : *narrower;
}

}  // namespace

bool isReadOnly(const http::Request& request) {
  const auto routed = api::findRoute(request.method, http::parseTarget(request.target));
  return routed && routed->route->readOnly();
}

InProcess::InProcess(const Options& options, std::shared_ptr<kube::Cluster> cluster)
    : options_(options), cluster_(std::move(cluster)) {}

InProcess::~InProcess() = default;

void InProcess::load(std::string_view target, const std::string& onlyNamespace, const Progress& progress) {
  service_ = std::make_unique<api::Service>(cluster_ ? Origin::Cluster : Origin::Files, std::nullopt, cluster_);
  if (options_.prometheus) {
    service_->otherUsage = [this](Time from, Time until) {
      return remote::usageInPrometheus(*options_.prometheus, from, until);
    };
  }
  loadSchedulerConfig(options_.schedulerConfig, service_->caches);
  if (cluster_) {
    listCluster(cluster_, onlyNamespace, service_->caches, progress, breadthFor(target));
  } else {
    const InputFiles input = findInput(options_.files, options_.kustomizations);
    if (!options_.givesVerdict) refuseEmptyFolders(input);
    loadInput(input, service_->caches, progress);
  }
  recordListedKills(service_->caches, service_->db);
}

Notices InProcess::gapsInFiles() const {
  Notices gaps;
  service_->caches.notices.addTo(gaps);
  std::erase_if(gaps, [](const Notice& it) { return it.code != notice::kInputIncomplete; });
  return gaps;
}

std::string InProcess::answer(const http::Request& request, const std::string& onlyNamespace) {
  http::Response response;
  try {
    Supervisor supervisor("Reading", options_.timeout);
    std::optional<CancellationScope> scope(supervisor.deadline());
    const auto showProgress = [&](std::string_view text) {
      throwIfCancelled();
      supervisor.setActivity(fmt::format("Reading {}", text));
    };
    // Files are read once. A cluster is listed for each request, so that --watch sees it change.
    if (!service_ || cluster_) load(request.target, onlyNamespace, showProgress);
    throwIfCancelled();
    if (!isReadOnly(request)) scope.reset();
    supervisor.setActivity("Working out the answer");
    response = api::handle(*service_, request);
  } catch (const Cancelled&) {
    service_.reset();  // It may hold only a part of the input.
    throw;
  }
  if (response.ok()) return http::unpackBody(std::move(response));
  if (options_.givesVerdict && http::errorOf(response).fault() == Fault::NotFound) {
    if (const Notices gaps = gapsInFiles(); !gaps.empty()) return unknownAnswer(gaps);
  }
  throw http::errorOf(response);
}

}  // namespace allot::cli
