#include "aggregator/web/pages.h"

namespace allot::web {

std::optional<http::Response> serve(const http::Request& request) {
  if (request.method != "GET" || request.target != "/") return std::nullopt;
  return http::textResponse("Allot's aggregator. /api lists its routes.\n");
}

}  // namespace allot::web
