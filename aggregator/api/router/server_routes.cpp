#include "aggregator/api/router/server_routes.h"

#include "aggregator/api/messages/status.h"
#include "aggregator/api/router/router.h"
#include "aggregator/api/service.h"
#include "shared/json/yaml.h"

namespace allot {
std::string_view openApiDocument();
}

namespace allot::api {
namespace {

std::string_view roleName(Caller::Role role) {
  switch (role) {
    case Caller::Role::Node:
      return "node";
    case Caller::Role::Reader:
      return "reader";
    case Caller::Role::Administrator:
      return "administrator";
    case Caller::Role::Limited:
      break;
  }
  return "limited";
}

http::Response getWhoami(const Call& call) {
  const CallerMessage caller{.name = call.caller.name,
                             .role = roleName(call.caller.role),
                             .mayRegisterResources = call.caller.role == Caller::Role::Administrator};
  return call.answer(std::vector{caller}, {}, [](json::Writer& out) { out.field("time", now()); });
}

http::Response getOpenApi(const Call& /*call*/) {
  std::string document;
  std::vector<std::string> warnings;
  json::yamlToJson(openApiDocument(), warnings, [&](std::string_view text, size_t /*line*/) { document = text; });
  return http::jsonResponse(document + "\n");
}

http::Response getHealth(const Call& /*call*/) { return http::textResponse("ok\n"); }

http::Response getReadiness(const Call& call) {
  call.service.caches.awaitListed(0s);
  return http::textResponse("ok\n");
}

http::Response getIndex(const Call& /*call*/) {
  std::string text = "Allot's aggregator. /api/v1/openapi.json describes these routes:\n\n";
  for (const Route& route : allRoutes()) text += fmt::format("{:<7}{}\n", route.method, route.path);
  return http::textResponse(text);
}

}  // namespace

Routes serverRoutes() {
  return {
      {"GET", "/api/v1/whoami", handledBy(getWhoami), {.audience = Audience::AnyCaller, .showsRole = true}},
      {"GET", "/api/v1/openapi.json", handledBy(getOpenApi), {.audience = Audience::AnyCaller}},
      {"GET", "/healthz", handledBy(getHealth), {.audience = Audience::Public}},
      {"GET", "/readyz", handledBy(getReadiness), {.audience = Audience::Public}},
      {"GET", "/api", handledBy(getIndex), {.audience = Audience::AnyCaller}},
  };
}

}  // namespace allot::api
