#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aggregator/api/call.h"
#include "aggregator/api/parameters.h"
#include "aggregator/api/rights.h"

namespace allot::api {

/// A handler, with the query parameters that its typed request reads.
struct Handler {
  std::vector<std::string> parameters;
  std::function<http::Response(const Call&, Parameters&)> run;
};

template <class TypedRequest>
Handler handledBy(http::Response (*handle)(const Call&, const TypedRequest&)) {
  Parameters none;
  [[maybe_unused]] const TypedRequest withDefaults(none);  // Making one asks for each parameter by name.
  return {none.names(), [handle](const Call& call, Parameters& given) { return handle(call, TypedRequest(given)); }};
}

/// For a route that has no parameters.
Handler handledBy(http::Response (*handle)(const Call&));

struct Route {
  std::string_view method;
  std::string_view path;  ///< A part in braces stands for a name. If it ends the path, the name may hold slashes.
  Handler handler;
  Access access;

  /// Whether it changes nothing, so that its handler may be cancelled. A what-if is read-only although it is a POST.
  bool readOnly() const;
  bool takes(std::string_view parameter) const;
  /// If `requestPath` fits this route, the names that it has in place of the parts in braces.
  std::optional<ByName<std::string>> match(std::string_view requestPath) const;
};
using Routes = std::vector<Route>;

/// A request, with the route that it leads to. Access checks and handlers both read it, so they can't disagree.
struct RoutedRequest {
  const Route* route = nullptr;
  ByName<std::string> pathNames;
  http::Query query;

  /// The namespace in the path, or else the one in the query if the route takes that. It is empty for all namespaces.
  std::string ns() const;
  /// The name of the object in the path, if there is one.
  std::string name() const;
};

}  // namespace allot::api
