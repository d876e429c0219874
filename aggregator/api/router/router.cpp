#include "aggregator/api/router/router.h"

#include "aggregator/api/cost/routes.h"
#include "aggregator/api/history/routes.h"
#include "aggregator/api/plans/routes.h"
#include "aggregator/api/router/server_routes.h"
#include "aggregator/api/scheduling/routes.h"
#include "aggregator/api/sizing/routes.h"
#include "aggregator/api/views/routes.h"
#include "aggregator/api/what_if_slots.h"
#include "aggregator/web/pages.h"

namespace allot::api {
namespace {

Routes collectRoutes() {
  Routes all;
  for (const auto routesOfFile :
       {nodeRoutes,           podRoutes,        historyRoutes,      diffRoutes,    usageRoutes,
        recommendationRoutes, storageRoutes,    killRoutes,         findingRoutes, extendedResourceRoutes,
        placementRoutes,      whyRoutes,        policyRoutes,       domainRoutes,  scheduleRoutes,
        checkRoutes,          recordRoutes,     releaseRoutes,      reportRoutes,  metricRoutes,
        planRoutes,           contentionRoutes, notificationRoutes, costRoutes,    serverRoutes}) {
    for (Route& route : routesOfFile()) all.push_back(std::move(route));
  }
  return all;
}

/// A misspelt filter that was passed over would give a wrong answer that looks right.
void refuseUnknownParameters(const Route& route, const http::Query& query) {
  for (const auto& entry : query) {
    if (route.takes(entry.first)) continue;
    const std::vector<std::string>& known = route.handler.parameters;
    throw Error(Fault::BadInput,
                fmt::format("{} is no parameter of {}, which takes {}", quote(entry.first), route.path,
                            known.empty() ? "none" : join(known, ", ")),
                {.reason = std::string(kUnknownParameter)});
  }
}

/// A file of the dashboard, a 404 or a 405.
http::Response answerWithoutRoute(const http::Request& request, const std::string& path) {
  std::vector<std::string> methods;
  for (const Route& route : allRoutes()) {
    if (route.match(path)) methods.emplace_back(route.method);
  }
  if (methods.empty()) {
    if (auto page = web::serve(request)) return std::move(*page);
    const std::string message = fmt::format("there is no route {}; /api lists them", quote(path));
    throw Error(Fault::NotFound, message, {.reason = std::string(kUnknownRoute)});
  }
  http::Response refusal = http::errorResponse(405, "method_not_allowed", "this route takes " + join(methods, " and "));
  refusal.headers["allow"] = join(methods, ", ");
  return refusal;
}

http::Response dispatch(Service& service, const http::Request& request, const Caller& caller) {
  const http::Target target = http::parseTarget(request.target);
  std::optional<RoutedRequest> routed = findRoute(request.method, target);
  if (!routed) return answerWithoutRoute(request, target.path);

  const Route& route = *routed->route;
  if (caller.limited && !route.access.limitedView)
    fail(Fault::Forbidden, "this route needs rights in the whole cluster");
  // Probes and scrapers add parameters of their own.
  if (target.path.starts_with("/api/")) refuseUnknownParameters(route, target.query);

  const WhatIfSlots::RequestScope slotScope(caller.identity);
  const Call call{service, caller, request.headers, request.body, routed->ns()};
  Parameters given(std::move(routed->query), std::move(routed->pathNames));
  return route.handler.run(call, given);
}

}  // namespace

const Routes& allRoutes() {
  static const Routes routes = collectRoutes();
  return routes;
}

std::optional<RoutedRequest> findRoute(std::string_view method, const http::Target& target) {
  for (const Route& route : allRoutes()) {
    if (route.method != method) continue;
    if (auto names = route.match(target.path)) return RoutedRequest{&route, std::move(*names), target.query};
  }
  return std::nullopt;
}

http::Response handle(Service& service, const http::Request& request, const Caller& caller) {
  try {
    return dispatch(service, request, caller);
  } catch (const Error& error) {
    return http::errorResponse(error);
  }
}

}  // namespace allot::api
