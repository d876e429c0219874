#include "aggregator/daemon/enforcer.h"

#include "aggregator/controllers/webhook.h"
#include "shared/base/log.h"

namespace allot::aggregator {

Enforcer::Enforcer(api::Service& service, const Settings& settings) {
  if (settings.enforcePlacement) {
    controller_.emplace(service.cluster, service.state, service.db,
                        PlacementController::Options{settings.replaceWaitingPods, settings.vendorCrds});
  }
  serveWebhook(service, settings);
  scaling_.emplace(settings.enforceScaling ? service.cluster : nullptr, service.state, service.db,
                   [this] { return !controller_ || controller_->keepsUp(); });
}

void Enforcer::serveWebhook(api::Service& service, const Settings& settings) {
  if (!settings.webhookListen) {
    if (settings.enforcePlacement || settings.enforceDomains)
      log::warning("without --webhook-cert there is no webhook, so new pods are not held to policies or domains");
    return;
  }
  const auto handler = [this, &service, &settings](const http::Request& request) {
    try {
      if (request.method != "POST") fail(Fault::NotFound, "this is the admission webhook: POST an AdmissionReview");
      return admitPod(service.state.snapshotOfRules(),
                      {controller_ && controller_->keepsUp(), settings.enforceDomains, settings.ownNamespace},
                      request.body);
    } catch (const Error& error) {
      return http::errorResponse(error);
    }
  };
  webhook_.emplace(http::Server::Options{.address = *settings.webhookListen,
                                         .workers = 2,
                                         .handler = handler,
                                         .certificate = settings.webhookCertificate,
                                         .key = settings.webhookKey});
  log::info("webhook at {}", webhook_->url());
}

}  // namespace allot::aggregator
