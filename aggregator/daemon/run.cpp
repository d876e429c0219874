#include "aggregator/daemon/run.h"

#include "aggregator/access/gate.h"
#include "aggregator/api/service.h"
#include "aggregator/cluster/files/files.h"
#include "aggregator/cluster/watch/cluster.h"
#include "aggregator/daemon/enforcer.h"
#include "aggregator/recording/intake.h"
#include "aggregator/recording/recorder.h"
#include "aggregator/recording/samples.h"
#include "aggregator/store/remote/forwarder.h"
#include "shared/base/log.h"
#include "shared/program/process.h"
#include "shared/program/systemd.h"

namespace allot::aggregator {

/// Enough for three times Kubernetes' largest cluster, while the database and the watches keep some descriptors.
static size_t maxConnections() {
  constexpr size_t kMax = 16'384, kReserved = 256;
  return std::clamp(openFileLimit(), 2 * kReserved, kMax + kReserved) - kReserved;
}

void run(const Settings& settings) {
  const auto cluster = settings.cluster ? std::make_shared<kube::Cluster>(*settings.cluster) : nullptr;
  api::Service service(cluster                  ? Origin::Cluster
                       : settings.files.empty() ? Origin::Hosts
                                                : Origin::Files,
                       settings.db, cluster);
  access::Gate gate(service, settings.access);
  service.caches.assume(settings.timeZone, settings.nodesAutoscale);
  service.historyLimits = settings.historyLimits;
  service.remote = settings.remote;
  restore(service.caches, service.db);
  if (!settings.files.empty()) {
    loadFiles(settings.files, service.caches, {}, &service.specs);
    recordListedKills(service.caches, service.db);
  }

  const StopSignal stop;
  if (service.remote.write) service.archive.forward();
  const std::jthread forwarder =
      service.remote.write ? remote::forward(service.remote, service.db, service.caches) : std::jthread();
  std::optional<ClusterWatch> watch;
  if (cluster) {
    log::info("watching {}", cluster->config().server.url());
    watch.emplace(cluster, service.caches, service.specs, settings.vendorCrds, [&] {
      try {
        recordClusterMetrics(service.archive, service.caches.snapshotOfNodes());
      } catch (const Error& error) {
        log::warning("recording metrics.k8s.io: {}", error.what());
      }
    });
  }
  const Recorder recorder(service.caches, service.db, service.findings, service.specs, service.past,
                          settings.historyLimits);
  const Enforcer enforcer(service, settings);
  const http::Server server({.address = settings.listen,
                             .workers = api::kWorkers,
                             .admit = std::bind_front(&access::Gate::admit, &gate),
                             .certificateFile = settings.certificateFile,
                             .keyFile = settings.keyFile,
                             .maxConnections = maxConnections()});
  log::info("listening on {}", server.url());
  for (SystemdNotifier supervisor; !stop.wait(500ms);) {
    if (server.responsive()) supervisor.alive();
  }
  log::info("stopping");
}

}  // namespace allot::aggregator
