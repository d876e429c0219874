#include "aggregator/access/gate.h"

#include "aggregator/access/impersonation.h"
#include "aggregator/api/router/router.h"
#include "aggregator/api/service.h"
#include "shared/base/log.h"
#include "shared/http/callers.h"
#include "shared/http/tunnel.h"

namespace allot::access {
namespace {

using api::Audience;
using http::Blocking;

constexpr Duration kRecheckStreamsEvery = 10s;

bool isFor(const std::optional<api::RoutedRequest>& routed, Audience audience) {
  return routed && routed->route->access.audience == audience;
}

/// Only the route's own parameters are logged, because another one could be a misplaced token.
void audit(const http::Request& head, const std::optional<api::RoutedRequest>& routed, const Decision& decision,
           int status) {
  if (!routed || !isFor(routed, Audience::Administrators)) return;
  http::Target target = http::parseTarget(head.target);
  std::erase_if(target.query, [&](const auto& entry) { return !routed->route->takes(entry.first); });
  std::string who = quote(decision.caller.name);
  if (!decision.impersonator.empty()) who = fmt::format("{} as {}", quote(decision.impersonator), who);
  log::info("audit: {} {} by {}: {}", head.method, http::makeTarget(target.path, target.query), who, status);
}

/// Otherwise the answer would be that for the impersonator.
void refuseImpersonation(const http::Request& head) {
  if (head.headers.contains(http::kImpersonationHeader))
    fail(Fault::Forbidden, "only a caller whom Kubernetes knows can impersonate another");
}

http::Response refusePlainRequestForTunnel(const http::Request& /*request*/) {
  return http::errorResponse(Error(Fault::BadInput, "this is where `allot` opens a tunnel, once and over HTTPS"));
}

}  // namespace

Gate::Gate(api::Service& service, const Options& options)
    : service_(service), open_(options.open()), vendorCrds_(options.vendors), tokens_(options.tokens) {
  if (options.kubernetes) reviews_.emplace(service.cluster);
}

http::Admitted Gate::admit(const http::Request& head, Blocking blocking) {
  const http::Target target = http::parseTarget(head.target);
  Routed routed = api::findRoute(head.method, target);
  if (reviews_ && target.path == http::kTunnelPath)
    return {.handler = refusePlainRequestForTunnel, .mayOpenTunnel = true};
  const bool isDashboardFile = !routed && head.method == "GET" && !target.path.starts_with("/api");
  if (isDashboardFile || isFor(routed, Audience::Public)) {
    return {.handler = [this](const http::Request& request) { return api::handle(service_, request); }};
  }

  std::optional<Decision> decision = decide(head, routed, blocking);
  if (!decision) return {};
  if (!decision->allowed()) {
    audit(head, routed, *decision, 403);
    throw Error(Fault::Forbidden, decision->refusal);
  }
  api::Caller& caller = decision->caller;
  const bool isReport = isFor(routed, Audience::Agents);
  const std::string& sender = decision->impersonator.empty() ? caller.name : decision->impersonator;
  caller.identity = open_ ? head.address : "user " + sender;
  // The agents of a cluster have one service account, and differ only by their nodes.
  if (isReport && !caller.node.empty()) caller.identity = "node " + caller.node;
  http::Admitted admitted{
      .bulk = isReport, .readOnly = routed && routed->route->readOnly(), .caller = routed ? caller.identity : ""};
  admitted.handler = [this, routed = std::move(routed), decision = std::move(*decision)](const http::Request& request) {
    return serve(request, routed, decision);
  };
  return admitted;
}

std::optional<Decision> Gate::decide(const http::Request& head, const Routed& routed, Blocking blocking) {
  if (open_) {
    http::refuseOtherSites(head);
    refuseImpersonation(head);
    return Decision{};
  }
  const bool isReport = isFor(routed, Audience::Agents);
  const std::string_view token = http::bearerTokenOf(head);
  // As at the API server, a certificate counts before a token. The letter keeps its digest apart from any token's.
  if (reviews_ && !head.clientCertificates.empty()) {
    const Bearer holder{"", digestOf(join(head.clientCertificates, "")) + "c", blocking, isReport};
    const std::optional<UserPtr> user = reviews_->authenticate(holder, head.clientCertificates);
    if (!user) return std::nullopt;
    if (*user) return decideByRbac(head, routed, holder, **user);
    if (token.empty()) fail(Fault::Unauthorized, "the client certificate is not one that the cluster accepts");
  }
  if (token.empty()) fail(Fault::Unauthorized, "this aggregator needs a token: give --token, or Authorization: Bearer");

  const Bearer bearer{token, digestOf(token), blocking, isReport};
  // Without a route no handler will run, so any known caller may go on to their 404 or 405.
  if (const std::optional<api::Caller> listed = tokens_.find(bearer.digest)) {
    refuseImpersonation(head);
    return routed ? authorizeByRole(*listed, *routed->route) : Decision{};
  }
  const std::optional<UserPtr> user = reviews_ ? reviews_->authenticate(bearer) : UserPtr();
  if (!user) return std::nullopt;
  if (!*user) fail(Fault::Unauthorized, "the token is wrong");
  return decideByRbac(head, routed, bearer, **user);
}

std::optional<Decision> Gate::decideByRbac(const http::Request& head, const Routed& routed, Bearer bearer, User user) {
  if (!routed) return Decision{};
  const Authorizer authorizer = [&](const ResourceAttributes& attributes) {
    return reviews_->allows(bearer, user, attributes);
  };
  std::string impersonator;
  if (const std::string* asked = lookup(head.headers, http::kImpersonationHeader)) {
    Impersonation impersonation = readImpersonation(*asked);
    for (const ResourceAttributes& right : impersonation.rights) {
      const std::optional<bool> allowed = authorizer(right);
      if (!allowed) return std::nullopt;
      if (!*allowed) return Decision{{.name = user.name}, fmt::format("{} may not {}", user.name, right.describe())};
    }
    // From here on the authorizer asks about the other user, and caches the answers under other keys.
    impersonator = std::exchange(user, std::move(impersonation.user)).name;
    bearer.digest = digestOf(bearer.digest + *asked) + "i";
  }
  std::optional<Decision> decision = authorizeByRbac(user, *routed, authorizer, vendorCrds_);
  if (decision) decision->impersonator = impersonator;
  return decision;
}

http::Response Gate::serve(const http::Request& request, const Routed& routed, const Decision& decision) {
  http::Response response;
  try {
    response = api::handle(service_, request, decision.caller);
  } catch (const std::exception&) {
    audit(request, routed, decision, 500);
    throw;
  }
  audit(request, routed, decision, response.status);
  if (response.stream && !open_) recheckWhileStreaming(response, request, routed, decision.caller.limited);
  return response;
}

void Gate::recheckWhileStreaming(http::Response& response, const http::Request& request, const Routed& routed,
                                 bool limited) {
  using Clock = std::chrono::steady_clock;
  response.stream = [this, poll = std::move(response.stream), request, routed, limited,
                     checked = Clock::now()]() mutable {
    if (Clock::now() - checked > kRecheckStreamsEvery) {
      const std::optional<Decision> decision = decide(request, routed, Blocking::Allowed);
      if (!decision || !decision->allowed() || decision->caller.limited != limited) {
        fail(Fault::Forbidden, "the caller's rights have changed");
      }
      checked = Clock::now();
    }
    return poll();
  };
}

}  // namespace allot::access
