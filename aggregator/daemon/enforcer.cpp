#include "aggregator/daemon/enforcer.h"

#include <utility>

#include "aggregator/controllers/placement/webhook.h"
#include "aggregator/controllers/schedules/dry_run_scaler.h"
#include "aggregator/daemon/controllers.h"
#include "aggregator/runtime/loop/loop.h"
#include "shared/base/log.h"

namespace allot::aggregator {
namespace {

constexpr Duration kCheckTermEvery = 50ms;
constexpr Duration kFirstPassWithin = 5s;
/// How long the finding that placement keeps up holds, if it isn't made again.
constexpr Duration kTrustPlacementFor = 5s;
/// It leaves time to read the Lease and to release it.
constexpr Duration kHandOverWithin = 4s;

runtime::SteadyTime steadyNow() { return runtime::systemClock().now().steady; }

}  // namespace

Enforcer::Enforcer(api::Service& service, const Settings& settings)
    : service_(service), settings_(settings), journal_(service.db) {
  if (settings.leaderElect) startElection();
  startWebhook();
  notifier_.emplace(
      settings.notify, service.caches, service.db, service.findings,
      notify::Notifier::Leadership{[this] { return currentTerm() != 0; },
                                   [this] { return election_ ? election_->holderNotifiedUntil() : std::nullopt; }},
      notifiedUntil_);
  if (!settings.enforceScaling) startDryRun();
  if (!service.cluster) return;
  termThread_ = runtime::startLoop({.activity = "starting the controllers", .onStop = [this] { endTerm(); }},
                                   [this](const std::stop_token& /*stop*/) {
                                     followElection();
                                     return kCheckTermEvery;
                                   });
}

void Enforcer::startElection() {
  service_.leading = false;
  runtime::LeaderElection::Options options{
      .ns = settings_.ownNamespace,
      .name = settings_.leaseName,
      .identity = runtime::makeHolderIdentity(),
      .placesPods = [this] { return placesPods(); },
      .canWatch = [this](const Snapshot& snapshot) { return canRunControllers(settings_, snapshot); },
      .notifiedUntil = [this] { return notifiedUntil_.load(); }};
  election_ = std::make_shared<runtime::LeaderElection>(std::move(options), runtime::systemClock());
  electionRunner_.emplace(runtime::ControllerSpec{.activity = "bidding for the Lease",
                                                  .controller = election_,
                                                  .snapshot = &Caches::snapshotOfObjects,
                                                  .shutdownGrace = kHandOverWithin,
                                                  .retryAfter = kube::Client::RetryAfter::Ignore},
                          runtime::Environment{.caches = &service_.caches, .cluster = service_.cluster});
}

void Enforcer::startDryRun() {
  const auto scaler = std::make_shared<DryRunScaler>(now(), [this] { return service_.caches.snapshot(); });
  dryRunRunner_.emplace(
      runtime::ControllerSpec{
          .activity = "recording dry runs of schedules", .controller = scaler, .snapshot = &Caches::snapshotOfObjects},
      runtime::Environment{.caches = &service_.caches, .journal = &journal_});
}

void Enforcer::followElection() {
  const uint64_t number = currentTerm();
  if (term_ && term_->number != number) {
    endTerm();
    log::warning("no longer leading: the Lease was handed over, or was not renewed in time");
  }
  if (!term_ && number != 0) beginTerm(number);
  if (!term_ || !settings_.enforcePlacement) return;
  const runtime::SteadyTime now = steadyNow();
  const bool keepsUp = term_->placementProgress.keepsUp(now) || now < term_->firstPassUntil;
  placesPodsUntil_ = keepsUp ? now + kTrustPlacementFor : runtime::SteadyTime();
}

void Enforcer::beginTerm(uint64_t number) {
  if (election_) log::info("leading");
  const runtime::Instant started = runtime::systemClock().now();
  term_ = std::make_unique<Term>();
  term_->number = number;
  term_->firstPassUntil = started.steady + (leaderSaysItPlacesPods() ? kFirstPassWithin : 0s);
  placesPodsUntil_ = term_->firstPassUntil;
  const auto termLasts = [this, number] { return currentTerm() == number; };
  term_->controllers.emplace(
      leaderControllers({.settings = settings_,
                         .service = service_,
                         .journal = journal_,
                         .started = started,
                         .placementProgress = term_->placementProgress,
                         .webhookGates = [this] { return !settings_.enforcePlacement || everyWebhookGates(); }}),
      runtime::Environment{.caches = &service_.caches,
                           .cluster = std::make_shared<kube::Cluster>(service_.cluster->config(), termLasts),
                           .journal = &journal_,
                           .guard = &service_.clock});
  service_.leading = true;
}

void Enforcer::endTerm() {
  if (!term_) return;
  service_.leading = false;
  term_.reset();
}

bool Enforcer::placesPods() const { return steadyNow() < placesPodsUntil_.load(); }

bool Enforcer::shouldGatePods() const {
  if (!settings_.enforcePlacement) return false;
  return service_.leading ? placesPods() : leaderSaysItPlacesPods();
}

/// The other replicas' webhooks learn it from the Lease.
bool Enforcer::everyWebhookGates() const { return placesPods() && (!election_ || leaderSaysItPlacesPods()); }

void Enforcer::startWebhook() {
  if (!settings_.webhookListen) {
    if (settings_.enforcePlacement || settings_.enforceDomains || settings_.enforceSizing)
      log::warning("without --webhook-cert there is no webhook, so new pods are not held to policies or domains");
    return;
  }
  const auto handler = [this](const http::Request& request) {
    try {
      if (request.method != "POST") fail(Fault::NotFound, "this is the admission webhook: POST an AdmissionReview");
      const WebhookOptions options{.gatePods = shouldGatePods(),
                                   .enforceDomains = settings_.enforceDomains,
                                   .sizePods = settings_.enforceSizing,
                                   .ownNamespace = settings_.ownNamespace};
      return admitPod(service_.caches.snapshotOfObjects(), options, request.body);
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
