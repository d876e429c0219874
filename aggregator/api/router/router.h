#pragma once

#include "aggregator/api/route.h"

namespace allot::api {

const Routes& allRoutes();

std::optional<RoutedRequest> findRoute(std::string_view method, const http::Target& target);

/// Answers a request of a caller who has been let in. Any failure comes back as an error response. Thread-safe.
http::Response handle(Service& service, const http::Request& request, const Caller& caller = {});

}  // namespace allot::api
