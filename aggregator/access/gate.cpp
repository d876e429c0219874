#include "aggregator/access/gate.h"

#include "aggregator/access/confine.h"
#include "shared/base/log.h"

namespace allot::access {
namespace {

using http::Blocking;

constexpr Duration kCheckStreamsEvery = 10s;

/// What keeps another site's page in the operator's browser from a server that asks for no token.
void refuseOtherSites(const http::Request& head) {
  // A page can have its own name resolve to loopback, but it can't change the Host that the browser sends.
  const std::string host = lowercase(http::header(head.headers, "host"));
  const std::string_view name =
      host.starts_with('[') ? *between(host, "[", "]") : std::string_view(host).substr(0, host.find(':'));
  if (!host.empty() && !http::isLoopback(name))
    fail(Fault::Forbidden, "without a token, the Host must be localhost or a loopback address");
  // An image or a script is fetched without an Origin.
  const std::string_view origin = http::header(head.headers, "origin"),
                         site = http::header(head.headers, "sec-fetch-site");
  if ((!origin.empty() && origin != "http://" + host && origin != "https://" + host) ||
      (!site.empty() && site != "same-origin" && site != "none"))
    fail(Fault::Forbidden, "requests from other sites are refused");
}

std::string_view bearerOf(const http::Request& head) {
  const std::string_view header = http::header(head.headers, "authorization");
  const std::string_view token = lowercase(header.substr(0, 7)) == "bearer " ? trim(header.substr(7)) : "";
  if (token.empty()) fail(Fault::Unauthorized, "this aggregator needs a token: give --token, or Authorization: Bearer");
  return token;
}

}  // namespace

/// What a request asks for, read by the same code that routes it.
struct Gate::Asked {
  explicit Asked(const http::Request& head)
      : method(head.method), target(http::parseTarget(head.target)), route(api::findRoute(method, target.path)) {
    if (!route) return;
    rule = ruleFor(fmt::format("{} {}", method, route->path));
    if (!route->names.empty()) name = route->names.back();
    if (contains(route->path, "{namespace}")) {
      ns = route->names.front();
    } else if (const std::string* given = lookup(target.query, "namespace");
               given != nullptr && route->takes("namespace")) {
      ns = *given;
    }
  }

  /// The probes, and the page's files, which are no routes.
  bool isPublic() const {
    if (method != "GET") return false;
    return route ? target.path == "/healthz" || target.path == "/readyz" : !target.path.starts_with("/api");
  }

  /// Only the route's own parameters are shown: another could be a misplaced token.
  void audit(const api::Caller& caller, int status) const {
    if (rule == nullptr || rule->audience != Audience::Administrators) return;
    http::Query known = target.query;
    std::erase_if(known, [&](const auto& entry) { return !route->takes(entry.first); });
    log::info("audit: {} {} by {}: {}", method, http::makeTarget(target.path, known), quote(caller.name), status);
  }

  std::string method;
  http::Target target;
  std::optional<api::Match> route;
  const Rule* rule = nullptr;
  std::string ns, name;
};

Gate::Gate(api::Service& service, const Options& options)
    : service_(service), open_(options.open()), vendors_(options.vendors), tokens_(options.tokens) {
  if (options.kubernetes) reviews_.emplace(service.cluster);
}

http::Admitted Gate::admit(const http::Request& head, Blocking patience) {
  Asked asked(head);
  if (asked.isPublic()) return {[this](const http::Request& request) { return api::handle(service_, request); }};
  auto verdict = judge(head, asked, patience);
  if (!verdict) return {};
  if (!verdict->refusal.empty()) {
    asked.audit(verdict->caller, 403);
    throw Error(Fault::Forbidden, verdict->refusal);
  }
  const bool report = asked.rule != nullptr && asked.rule->route == kReportsRoute;
  return {[this, asked = std::move(asked), verdict = std::move(*verdict)](const http::Request& request) {
            return serve(request, asked, verdict);
          },
          report};
}

std::optional<Verdict> Gate::judge(const http::Request& head, const Asked& asked, Blocking patience) {
  if (open_) {
    refuseOtherSites(head);
    return Verdict{};
  }
  const std::string_view token = bearerOf(head);
  const Reviews::Asker asker{token, digestOf(token), patience,
                             asked.rule != nullptr && asked.rule->route == kReportsRoute};
  const auto listed = tokens_.find(asker.digest);
  const auto user = listed || !reviews_ ? std::optional(UserPtr()) : reviews_->identify(asker);
  if (!user) return std::nullopt;
  if (!listed && !*user) fail(Fault::Unauthorized, "the token is wrong");
  // No handler will run: this is on its way to a 404 or a 405.
  if (!asked.route) return Verdict{};
  if (asked.rule == nullptr) fail(Fault::Forbidden, "no rule says who may use this route");
  if (listed) return judgeByRole(*listed, *asked.rule);
  return judgeByKubernetes(*reviews_, asker, **user, {*asked.rule, asked.target.query, asked.ns, asked.name}, vendors_);
}

http::Response Gate::serve(const http::Request& request, const Asked& asked, const Verdict& verdict) {
  http::Response response;
  try {
    response = api::handle(service_, request, verdict.caller);
  } catch (const std::exception&) {
    asked.audit(verdict.caller, 500);
    throw;
  }
  asked.audit(verdict.caller, response.status);
  if (verdict.confined)
    confine(response, *asked.rule->confinement, asked.ns, service_.caches.snapshotOfObjects().current());
  if (response.stream && !open_) keepChecking(response, request, asked, verdict.confined);
  return response;
}

void Gate::keepChecking(http::Response& response, const http::Request& request, const Asked& asked, bool confined) {
  using Clock = std::chrono::steady_clock;
  response.stream = [this, poll = std::move(response.stream), request, asked, confined,
                     checked = Clock::now()]() mutable {
    if (Clock::now() - checked > kCheckStreamsEvery) {
      const auto verdict = judge(request, asked, Blocking::Allowed);
      if (!verdict || !verdict->refusal.empty() || verdict->confined != confined)
        fail(Fault::Forbidden, "the caller's rights have changed");
      checked = Clock::now();
    }
    return poll();
  };
}

}  // namespace allot::access
