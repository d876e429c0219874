#include "aggregator/access/gate.h"

#include "aggregator/api/router/router.h"
#include "aggregator/api/service.h"
#include "shared/base/log.h"

namespace allot::access {
namespace {

using api::Audience;
using http::Blocking;

constexpr Duration kRecheckStreamsEvery = 10s;

/// The value of a Host header, without its port.
std::string_view hostNameIn(std::string_view host) {
  if (host.starts_with('[')) return between(host, "[", "]").value_or("");
  return host.substr(0, host.find(':'));
}

/// A server that asks for no token must not serve another site's page that is open in the operator's browser.
void refuseOtherSites(const http::Request& head) {
  // A page can make its own name resolve to loopback, but it can't change the Host that the browser sends.
  const std::string host = lowercase(http::header(head.headers, "host"));
  if (!host.empty() && !http::isLoopback(hostNameIn(host))) {
    fail(Fault::Forbidden, "without a token, the Host must be localhost or a loopback address");
  }
  const std::string_view origin = http::header(head.headers, "origin");
  const bool otherOrigin = !origin.empty() && origin != "http://" + host && origin != "https://" + host;
  // An image or a script is fetched without an Origin, but with this header.
  const std::string_view site = http::header(head.headers, "sec-fetch-site");
  const bool otherSite = !site.empty() && site != "same-origin" && site != "none";
  if (otherOrigin || otherSite) fail(Fault::Forbidden, "requests from other sites are refused");
}

std::string_view tokenOf(const http::Request& head) {
  constexpr std::string_view kScheme = "bearer ";
  const std::string_view header = http::header(head.headers, "authorization");
  const bool isBearer = lowercase(header.substr(0, kScheme.size())) == kScheme;
  const std::string_view token = isBearer ? trim(header.substr(kScheme.size())) : "";
  if (token.empty()) fail(Fault::Unauthorized, "this aggregator needs a token: give --token, or Authorization: Bearer");
  return token;
}

bool isFor(const std::optional<api::RoutedRequest>& routed, Audience audience) {
  return routed && routed->route->access.audience == audience;
}

/// Only the route's own parameters are logged, because another one could be a misplaced token.
void audit(const http::Request& head, const std::optional<api::RoutedRequest>& routed, const api::Caller& caller,
           int status) {
  if (!routed || !isFor(routed, Audience::Administrators)) return;
  http::Target target = http::parseTarget(head.target);
  std::erase_if(target.query, [&](const auto& entry) { return !routed->route->takes(entry.first); });
  log::info("audit: {} {} by {}: {}", head.method, http::makeTarget(target.path, target.query), quote(caller.name),
            status);
}

}  // namespace

Gate::Gate(api::Service& service, const Options& options)
    : service_(service), open_(options.open()), vendorCrds_(options.vendors), tokens_(options.tokens) {
  if (options.kubernetes) reviews_.emplace(service.cluster);
}

http::Admitted Gate::admit(const http::Request& head, Blocking blocking) {
  const http::Target target = http::parseTarget(head.target);
  Routed routed = api::findRoute(head.method, target);
  const bool isDashboardFile = !routed && head.method == "GET" && !target.path.starts_with("/api");
  if (isDashboardFile || isFor(routed, Audience::Public)) {
    return {[this](const http::Request& request) { return api::handle(service_, request); }};
  }

  std::optional<Decision> decision = decide(head, routed, blocking);
  if (!decision) return {};
  if (!decision->allowed()) {
    audit(head, routed, decision->caller, 403);
    throw Error(Fault::Forbidden, decision->refusal);
  }
  const bool isReport = isFor(routed, Audience::Agents);
  auto handler = [this, routed = std::move(routed), caller = std::move(decision->caller)](
                     const http::Request& request) { return serve(request, routed, caller); };
  return {.handler = std::move(handler), .bulk = isReport};
}

std::optional<Decision> Gate::decide(const http::Request& head, const Routed& routed, Blocking blocking) {
  if (open_) {
    refuseOtherSites(head);
    return Decision{};
  }
  const std::string_view token = tokenOf(head);
  const Bearer bearer{token, digestOf(token), blocking, isFor(routed, Audience::Agents)};
  // Without a route no handler will run, so any known caller may go on to their 404 or 405.
  if (const std::optional<api::Caller> listed = tokens_.find(bearer.digest)) {
    return routed ? authorizeByRole(*listed, *routed->route) : Decision{};
  }
  if (!reviews_) fail(Fault::Unauthorized, "the token is wrong");

  const std::optional<UserPtr> reviewed = reviews_->authenticate(bearer);
  if (!reviewed) return std::nullopt;
  const UserPtr& user = *reviewed;
  if (!user) fail(Fault::Unauthorized, "the token is wrong");
  if (!routed) return Decision{};
  const Authorizer authorizer = [&](const ResourceAttributes& attributes) {
    return reviews_->allows(bearer, *user, attributes);
  };
  return authorizeByRbac(*user, *routed, authorizer, vendorCrds_);
}

http::Response Gate::serve(const http::Request& request, const Routed& routed, const api::Caller& caller) {
  http::Response response;
  try {
    response = api::handle(service_, request, caller);
  } catch (const std::exception&) {
    audit(request, routed, caller, 500);
    throw;
  }
  audit(request, routed, caller, response.status);
  if (response.stream && !open_) recheckWhileStreaming(response, request, routed, caller.limited);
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
