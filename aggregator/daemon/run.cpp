#include "aggregator/daemon/run.h"

#include "aggregator/api/access.h"
#include "aggregator/api/service.h"
#include "aggregator/controllers/kill_events.h"
#include "aggregator/daemon/enforcer.h"
#include "aggregator/recording/intake.h"
#include "aggregator/recording/recorder.h"
#include "aggregator/recording/samples.h"
#include "aggregator/sources/cluster.h"
#include "aggregator/sources/files.h"
#include "shared/base/log.h"
#include "shared/program/process.h"

namespace allot::aggregator {

void run(const Settings& settings) {
  const auto cluster = settings.cluster ? std::make_shared<kube::Cluster>(*settings.cluster) : nullptr;
  api::Service service(cluster                  ? Origin::Cluster
                       : settings.files.empty() ? Origin::Hosts
                                                : Origin::Files,
                       settings.db, cluster);
  service.state.assume(settings.timeZone, settings.nodesAutoscale);
  restore(service.state, service.db);
  if (!settings.files.empty()) {
    loadFiles(settings.files, service.state, {});
    recordListedKills(service.state, service.db);
  }

  const StopSignal stop;
  std::optional<ClusterWatch> watch;
  if (cluster) {
    log::info("watching {}", cluster->config().server.url());
    watch.emplace(cluster, service.state, settings.vendorCrds, [&] {
      try {
        service.db.transact([&] { recordClusterMetrics(service.db, service.state.snapshot()); });
      } catch (const Error& error) {
        log::warning("recording metrics.k8s.io: {}", error.what());
      }
    });
  }
  const Recorder recorder(service.state, service.db, service.findings, settings.retention);
  const std::jthread events = settings.emitEvents ? announceKills(cluster, service.db) : std::jthread();
  const Enforcer enforcer(service, settings);
  const http::Server server({settings.listen, api::kWorkers,
                             [&](const http::Request& request) { return api::handle(service, request); },
                             [&](const http::Request& request) { api::checkAccess(request, settings.token); }});
  log::info("listening on {}", server.url());
  while (!stop.wait(1h)) {
  }
}

}  // namespace allot::aggregator
