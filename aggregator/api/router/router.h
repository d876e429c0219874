#pragma once

#include "aggregator/api/route.h"

namespace allot::api {

// The reasons by which a newer client tells that it asks for more than this release knows.
constexpr std::string_view kUnknownRoute = "unknown-route";
constexpr std::string_view kUnknownParameter = "unknown-parameter";

const Routes& allRoutes();

std::optional<RoutedRequest> findRoute(std::string_view method, const http::Target& target);

/// Answers a request of a caller who has been let in. Any failure comes back as an error response, but `Cancelled`
/// passes through. A long body comes packed, for `http::unpackBody`. Thread-safe.
http::Response handle(Service& service, const http::Request& request, const Caller& caller = {});

}  // namespace allot::api
