#include "aggregator/daemon/enforcer.h"

#include "aggregator/controllers/kill_events.h"
#include "aggregator/controllers/placement.h"
#include "aggregator/controllers/scaling.h"
#include "aggregator/controllers/webhook.h"
#include "shared/base/log.h"
#include "shared/base/wait.h"

namespace allot::aggregator {

static constexpr Duration kCheckEvery = 50ms;
/// How long a new leader has for its first pass over the gated pods.
static constexpr Duration kFirstPass = 5s;

/// The controllers of one unbroken time as leader. They begin from what the cluster says, as after a restart.
struct Enforcer::Term {
  Term(api::Service& service, const Settings& settings, const std::function<bool()>& lasts,
       const std::function<bool()>& gates) {
    const auto cluster = std::make_shared<kube::Cluster>(service.cluster->config(), lasts);
    if (settings.emitEvents) events = announceKills(cluster, service.db);
    if (settings.enforcePlacement) {
      placement.emplace(cluster, service.caches, service.db,
                        PlacementController::Options{settings.replaceWaitingPods, settings.vendorCrds});
    }
    if (settings.enforceScaling) scaling.emplace(cluster, service.caches, service.db, gates);
  }

  std::jthread events;
  std::optional<PlacementController> placement;
  std::optional<ScalingController> scaling;
};

Enforcer::Enforcer(api::Service& service, const Settings& settings) : service_(service), settings_(settings) {
  if (settings.leaderElect) {
    service.leading = false;
    lease_.emplace(service.cluster, settings.ownNamespace, settings.leaseName, [this] { return places(); });
  }
  serveWebhook();
  if (!settings.enforceScaling) rehearsal_.emplace(service.caches, service.db);
  if (service.cluster) leader_ = std::jthread([this](const std::stop_token& stop) { lead(stop); });
}

void Enforcer::lead(const std::stop_token& stop) {
  do {
    const uint64_t number = term();
    if (number == 0) continue;
    if (lease_) log::info("leading");
    const auto graceUntil = Clock::now() + (lease_ && lease_->holderPlaces() ? kFirstPass : 0s);
    const auto lasts = [this, number] { return term() == number; };
    // With a Lease, the other replicas' webhooks must have heard too.
    const auto gates = [this] {
      return !settings_.enforcePlacement || (places() && (!lease_ || lease_->holderPlaces()));
    };
    placesUntil_ = graceUntil;
    const Term running(service_, settings_, lasts, gates);
    service_.leading = true;
    do {
      const bool keepsUp = running.placement && (running.placement->keepsUp() || Clock::now() < graceUntil);
      placesUntil_ = keepsUp ? Clock::now() + kFirstPass : Clock::time_point();
    } while (sleepFor(kCheckEvery, stop) && lasts());
    service_.leading = false;
    if (!lasts()) log::warning("no longer leading: the Lease was not renewed in time");
  } while (sleepFor(kCheckEvery, stop));
}

void Enforcer::serveWebhook() {
  if (!settings_.webhookListen) {
    if (settings_.enforcePlacement || settings_.enforceDomains)
      log::warning("without --webhook-cert there is no webhook, so new pods are not held to policies or domains");
    return;
  }
  const auto handler = [this](const http::Request& request) {
    try {
      if (request.method != "POST") fail(Fault::NotFound, "this is the admission webhook: POST an AdmissionReview");
      const bool gate = settings_.enforcePlacement && (service_.leading ? places() : lease_ && lease_->holderPlaces());
      return admitPod(service_.caches.snapshotOfObjects(), {gate, settings_.enforceDomains, settings_.ownNamespace},
                      request.body);
    } catch (const Error& error) {
      return http::errorResponse(error);
    }
  };
  webhook_.emplace(http::Server::Options{.address = *settings_.webhookListen,
                                         .workers = 2,
                                         .handler = handler,
                                         .certificateFile = settings_.webhookCertificateFile,
                                         .keyFile = settings_.webhookKeyFile});
  log::info("webhook at {}", webhook_->url());
}

}  // namespace allot::aggregator
