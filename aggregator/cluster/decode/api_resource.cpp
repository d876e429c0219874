#include "aggregator/cluster/decode/api_resource.h"

#include <fmt/core.h>

#include "shared/http/url.h"

namespace allot {

std::string ApiResource::path(std::string_view ns, std::string_view name) const {
  std::string path = fmt::format("/{}/{}", apiVersion == "v1" ? "api" : "apis", apiVersion);
  if (!ns.empty()) path += "/namespaces/" + http::escape(ns);
  path += fmt::format("/{}", plural);
  if (!name.empty()) path += "/" + http::escape(name);
  return path;
}

}  // namespace allot
