#include <algorithm>

#include "aggregator/api/call.h"
#include "aggregator/web/pages.h"
#include "shared/json/yaml.h"

namespace allot {
std::string_view openApiDocument();
}

namespace allot::api {
namespace {

struct Route {
  std::string_view method;
  std::string_view path;  ///< A part in braces stands for a name; a last one may hold slashes.
  http::Response (*handler)(const Call&);
  std::string_view parameters;
};

http::Response getHealth(const Call& /*call*/) { return http::textResponse("ok\n"); }

http::Response getReadiness(const Call& call) {
  call.service.caches.awaitListed(0s);
  return http::textResponse("ok\n");
}

http::Response getOpenApi(const Call& /*call*/) {
  std::string document;
  std::vector<std::string> warnings;
  json::yamlToJson(openApiDocument(), warnings, [&](std::string_view text, size_t /*line*/) { document = text; });
  return http::jsonResponse(document + "\n");
}

http::Response getIndex(const Call& call);

constexpr Route kRoutes[] = {
    {"GET", "/api/v1/nodes", getNodes, "labelSelector namespace node groupBy sort limit continue search at"},
    {"GET", "/api/v1/cluster", getCluster, "labelSelector namespace node at"},
    {"GET", "/api/v1/pods", getPods, "labelSelector namespace node workload pod sort limit continue pending search at"},
    {"GET", "/api/v1/namespaces", getNamespaces, "labelSelector namespace node sort limit continue search at"},
    {"GET", "/api/v1/workloads", getWorkloads, "labelSelector namespace node workload sort limit continue search at"},
    {"GET", "/api/v1/cgroups", getCgroups, "labelSelector node kind path sort limit continue at"},
    {"GET", "/api/v1/history", getHistory, "node namespace workload pod container cgroup from until step at"},
    {"GET", "/api/v1/diff", getDiff, "namespace node since until at"},
    {"GET", "/api/v1/usage", getUsage, "labelSelector namespace node groupBy from until at"},
    {"GET", "/api/v1/recommendations", getRecommendations,
     "labelSelector namespace node workload window minHistory limit continue at"},
    {"GET", "/api/v1/storage", getStorage, ""},
    {"GET", "/api/v1/backup", getBackup, ""},
    {"GET", "/api/v1/ooms", getOoms, "node namespace pod container kind cause from until limit continue workload at"},
    {"GET", "/api/v1/ooms/stream", streamOoms, "node namespace pod container kind cause from until after"},
    {"GET", "/api/v1/findings", getFindings, "node namespace type severity state from until at"},
    {"GET", "/api/v1/extendedresources", getResources, "resource at"},
    {"POST", "/api/v1/extendedresources", postResource, "force dryRun"},
    {"PUT", "/api/v1/extendedresources/{name}", postResource, "force dryRun"},
    {"DELETE", "/api/v1/extendedresources/{name}", deleteResource, "force dryRun"},
    {"POST", "/api/v1/placements", postPlacements,
     "namespace replicas strategy max drain like addNodes explain workload at"},
    {"GET", "/api/v1/namespaces/{namespace}/pods/{name}/why", getWhy, "at"},
    {"GET", "/api/v1/resourcepolicies", getPolicies, "namespace at"},
    {"PUT", "/api/v1/namespaces/{namespace}/resourcepolicies/{name}", putPolicy, ""},
    {"DELETE", "/api/v1/namespaces/{namespace}/resourcepolicies/{name}", deletePolicy, ""},
    {"GET", "/api/v1/domains", getDomains, "at"},
    {"GET", "/api/v1/schedulerdomains", getDomainObjects, "at"},
    {"PUT", "/api/v1/schedulerdomains/{name}", putDomain, ""},
    {"DELETE", "/api/v1/schedulerdomains/{name}", deleteDomain, ""},
    {"GET", "/api/v1/schedule", getSchedule, "namespace name from until timeZone limit continue at"},
    {"GET", "/api/v1/forecast", getForecast, "namespace name from until timeZone at"},
    {"GET", "/api/v1/firings", getFirings, "namespace name from until limit at"},
    {"GET", "/api/v1/cronhpas", getScheduleObjects, "namespace at"},
    {"PUT", "/api/v1/namespaces/{namespace}/cronhpas/{name}", putSchedule, ""},
    {"DELETE", "/api/v1/namespaces/{namespace}/cronhpas/{name}", deleteSchedule, ""},
    {"POST", "/api/v1/checks", postChecks, "file"},
    {"GET", "/api/v1/decisions", getDecisions, "namespace pod policy from until limit at"},
    {"POST", "/api/v1/release", postRelease, "namespace"},
    {"POST", "/api/v1/reports", postReport, ""},
    {"GET", "/api/v1/whoami", getWhoami, ""},
    {"GET", "/api/v1/openapi.json", getOpenApi, ""},
    {"GET", "/metrics", getMetrics, ""},
    {"GET", "/healthz", getHealth, ""},
    {"GET", "/readyz", getReadiness, ""},
    {"GET", "/api", getIndex, ""},
};

http::Response getIndex(const Call& /*call*/) {
  std::string text = "Allot's aggregator. /api/v1/openapi.json describes these routes:\n\n";
  for (const Route& route : kRoutes) text += fmt::format("{:<7}{}\n", route.method, route.path);
  return http::textResponse(text);
}

/// The names in `path`, where it is one of `pattern`.
std::optional<std::vector<std::string>> namesIn(std::string_view path, std::string_view pattern) {
  std::vector<std::string> names;
  for (size_t open = pattern.find('{'); open != std::string_view::npos; open = pattern.find('{')) {
    if (!path.starts_with(pattern.substr(0, open))) return std::nullopt;
    path.remove_prefix(open);
    pattern.remove_prefix(pattern.find('}') + 1);
    if (names.emplace_back(path.substr(0, pattern.empty() ? path.size() : path.find('/'))).empty()) return std::nullopt;
    path.remove_prefix(names.back().size());
  }
  return path == pattern ? std::optional(std::move(names)) : std::nullopt;
}

/// A misspelt filter that was passed over would give a wrong answer that looks right.
void checkParameters(const Route& route, const http::Query& query) {
  const auto known = split(route.parameters, ' ');
  for (const auto& entry : query) {
    if (std::ranges::count(known, entry.first) > 0) continue;
    refuse("{} is no parameter of {}, which takes {}", quote(entry.first), route.path,
           known.empty() ? "none" : join({known.begin(), known.end()}, ", "));
  }
}

http::Response dispatch(Service& service, const http::Request& request, const Caller& caller) {
  http::Target target = http::parseTarget(request.target);
  std::vector<std::string> methods;
  for (const Route& route : kRoutes) {
    auto names = namesIn(target.path, route.path);
    if (!names) continue;
    methods.emplace_back(route.method);
    if (route.method != request.method) continue;
    if (target.path.starts_with("/api/")) checkParameters(route, target.query);
    return route.handler({service, request, std::move(target.query), std::move(*names), caller});
  }
  if (methods.empty()) {
    if (auto page = web::serve(request)) return std::move(*page);
    fail(Fault::NotFound, "there is no route {}; /api lists them", quote(target.path));
  }
  http::Response refusal = http::errorResponse(405, "method_not_allowed", "this route takes " + join(methods, " and "));
  refusal.headers["allow"] = join(methods, ", ");
  return refusal;
}

}  // namespace

bool Match::takes(std::string_view parameter) const {
  return std::ranges::count(split(parameters, ' '), parameter) > 0;
}

std::optional<Match> findRoute(std::string_view method, std::string_view path) {
  for (const Route& route : kRoutes) {
    if (auto names = route.method == method ? namesIn(path, route.path) : std::nullopt)
      return Match{route.path, route.parameters, std::move(*names)};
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
