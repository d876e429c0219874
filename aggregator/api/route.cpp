#include "aggregator/api/route.h"

#include <algorithm>

#include "shared/http/query.h"

namespace allot::api {

Handler handledBy(http::Response (*handle)(const Call&)) {
  return {{}, [handle](const Call& call, Parameters& /*given*/) { return handle(call); }};
}

bool Route::readOnly() const {
  return method == "GET" || access.audience == Audience::Readers || access.audience == Audience::AnyCaller;
}

bool Route::takes(std::string_view parameter) const {
  return std::ranges::find(handler.parameters, parameter) != handler.parameters.end();
}

std::optional<ByName<std::string>> Route::match(std::string_view requestPath) const {
  ByName<std::string> names;
  std::string_view pattern = path;
  for (size_t open = pattern.find('{'); open != std::string_view::npos; open = pattern.find('{')) {
    if (!requestPath.starts_with(pattern.substr(0, open))) return std::nullopt;
    requestPath.remove_prefix(open);

    const size_t close = pattern.find('}');
    const std::string_view placeholder = pattern.substr(open + 1, close - open - 1);
    pattern.remove_prefix(close + 1);

    const std::string_view name = pattern.empty() ? requestPath : requestPath.substr(0, requestPath.find('/'));
    if (name.empty()) return std::nullopt;
    names.emplace(placeholder, name);
    requestPath.remove_prefix(name.size());
  }
  if (requestPath != pattern) return std::nullopt;
  return names;
}

std::string RoutedRequest::ns() const {
  if (const std::string* inPath = lookup(pathNames, "namespace")) return *inPath;
  return route->takes("namespace") ? http::onlyValueOf(query, "namespace") : "";
}

std::string RoutedRequest::name() const {
  const std::string* inPath = lookup(pathNames, "name");
  return inPath == nullptr ? "" : *inPath;
}

}  // namespace allot::api
