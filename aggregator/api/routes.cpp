#include <algorithm>

#include "aggregator/api/call.h"
#include "shared/json/yaml.h"

namespace allot {
std::string_view openApiDocument();
}

namespace allot::api {
namespace {

struct Route {
  std::string_view method;
  std::string_view path;  ///< One that ends in '/' takes whatever follows, unless it is the root.
  http::Response (*handler)(const Call&);
  std::string_view parameters;
};

http::Response getHealth(const Call& /*call*/) { return http::textResponse("ok\n"); }

http::Response getReadiness(const Call& call) {
  call.service.state.awaitListed(0s);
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
    {"GET", "/api/v1/nodes", getNodes, "labelSelector namespace node groupBy sort limit continue"},
    {"GET", "/api/v1/cluster", getCluster, "labelSelector namespace node"},
    {"GET", "/api/v1/pods", getPods, "labelSelector namespace node workload pod sort limit continue"},
    {"GET", "/api/v1/namespaces", getNamespaces, "labelSelector namespace node sort limit continue"},
    {"GET", "/api/v1/workloads", getWorkloads, "labelSelector namespace node workload sort limit continue"},
    {"GET", "/api/v1/cgroups", getCgroups, "labelSelector node kind path sort limit continue"},
    {"GET", "/api/v1/history", getHistory, "node namespace workload pod container cgroup from until step"},
    {"GET", "/api/v1/ooms", getOoms, "node namespace pod container kind cause from until limit continue"},
    {"GET", "/api/v1/ooms/stream", streamOoms, "node namespace pod container kind cause from until after"},
    {"GET", "/api/v1/findings", getFindings, "node namespace type severity state from until"},
    {"GET", "/api/v1/extendedresources", getResources, "resource"},
    {"POST", "/api/v1/extendedresources", postResource, "force dryRun"},
    {"DELETE", "/api/v1/extendedresources/", deleteResource, "force dryRun"},
    {"POST", "/api/v1/reports", postReport, ""},
    {"GET", "/api/v1/openapi.json", getOpenApi, ""},
    {"GET", "/metrics", getMetrics, ""},
    {"GET", "/healthz", getHealth, ""},
    {"GET", "/readyz", getReadiness, ""},
    {"GET", "/", getIndex, ""},
};

http::Response getIndex(const Call& /*call*/) {
  std::string text = "Allot's aggregator. /api/v1/openapi.json describes these routes:\n\n";
  for (const Route& route : kRoutes) text += fmt::format("{:<7}{}\n", route.method, route.path);
  return http::textResponse(text);
}

bool serves(const Route& route, std::string_view path) {
  return route.path != "/" && route.path.ends_with('/') ? path.starts_with(route.path) && path != route.path
                                                        : path == route.path;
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

http::Response dispatch(Service& service, const http::Request& request) {
  http::Target target = http::parseTarget(request.target);
  std::vector<std::string> methods;
  for (const Route& route : kRoutes) {
    if (!serves(route, target.path)) continue;
    methods.emplace_back(route.method);
    if (route.method != request.method) continue;
    if (target.path.starts_with("/api/")) checkParameters(route, target.query);
    return route.handler({service, request, std::move(target.query), target.path.substr(route.path.size())});
  }
  if (methods.empty()) fail(Fault::NotFound, "there is no route {}; / lists them", quote(target.path));
  http::Response refusal = http::errorResponse(405, "method_not_allowed", "this route takes " + join(methods, " and "));
  refusal.headers["allow"] = join(methods, ", ");
  return refusal;
}

}  // namespace

http::Response handle(Service& service, const http::Request& request) {
  try {
    return dispatch(service, request);
  } catch (const Error& error) {
    return http::errorResponse(error);
  }
}

}  // namespace allot::api
