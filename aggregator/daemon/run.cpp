#include "aggregator/daemon/run.h"

#include "aggregator/access/gate.h"
#include "aggregator/api/service.h"
#include "aggregator/cluster/files/files.h"
#include "aggregator/cluster/files/scheduler_config.h"
#include "aggregator/cluster/watch/cluster.h"
#include "aggregator/daemon/authority.h"
#include "aggregator/daemon/enforcer.h"
#include "aggregator/recording/intake.h"
#include "aggregator/recording/recorder.h"
#include "aggregator/recording/samples.h"
#include "aggregator/runtime/loop/loop.h"
#include "aggregator/store/remote/forwarder.h"
#include "shared/base/clock_override.h"
#include "shared/base/log.h"
#include "shared/http/date.h"
#include "shared/program/process.h"
#include "shared/systemd/notifier.h"

namespace allot::aggregator {

/// Enough for three times Kubernetes' largest cluster, while the database and the watches keep some descriptors.
static size_t maxConnections() {
  constexpr size_t kMax = 16'384, kReserved = 256;
  return std::clamp(openFileLimit(), 2 * kReserved, kMax + kReserved) - kReserved;
}

static std::jthread startTimekeeper(api::Service& service) {
  Timekeeper::AskForDate askForDate;
  if (service.cluster) {
    askForDate = [cluster = service.cluster](const std::stop_token& stop) {
      kube::Client client(cluster, stop, kube::Client::RetryAfter::Ignore);
      return http::parseDate(http::header(client.send({.target = "/version"}, 3s).headers, "date"));
    };
  }
  const auto keeper = std::make_shared<Timekeeper>(service.clock, service.db, service.caches.notices, askForDate);
  return runtime::startLoop({.activity = "keeping the time", .maxBackoff = 1s}, [keeper](const std::stop_token& stop) {
    keeper->run(stop);
    return 100ms;
  });
}

void run(const Settings& settings) {
  const auto cluster = settings.cluster ? std::make_shared<kube::Cluster>(*settings.cluster) : nullptr;
  api::Service service(cluster                  ? Origin::Cluster
                       : settings.files.empty() ? Origin::Hosts
                                                : Origin::Files,
                       settings.db, cluster);
  const ClockOverride guardedClock([&] { return service.clock.read().likely; });
  access::Gate gate(service, settings.access);
  service.caches.assume(settings.timeZone, settings.nodesAutoscale);
  service.historyLimits = settings.historyLimits;
  service.remote = settings.remote;
  service.notify = settings.notify;
  restore(service.caches, service.db);
  loadSchedulerConfig(settings.schedulerConfig, service.caches, &service.specs);
  if (!settings.files.empty()) {
    loadFiles(settings.files, service.caches, {}, &service.specs);
    try {
      recordListedKills(service.caches, service.db);
    } catch (const Error& error) {
      log::warning("recording the kills in the files: {}", error.what());
    }
  }

  const StopSignal stop;
  const std::jthread timekeeper = startTimekeeper(service);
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
                          settings.historyLimits, service.clock);
  const std::jthread authorityPublisher = startPublishingAuthority(cluster, settings);
  const Enforcer enforcer(service, settings);
  const http::Server server({.address = settings.listen,
                             .workers = api::kWorkers,
                             .admit = std::bind_front(&access::Gate::admit, &gate),
                             .certificateFile = settings.certificateFile,
                             .keyFile = settings.keyFile,
                             .maxConnections = maxConnections(),
                             .requestTimeout = settings.requestTimeout});
  log::info("listening on {}", server.url());
  for (SystemdNotifier supervisor; !stop.wait(500ms);) {
    if (server.responsive()) supervisor.alive();
  }
  log::info("stopping");
}

}  // namespace allot::aggregator
