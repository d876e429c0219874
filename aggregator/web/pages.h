#pragma once

#include "shared/http/message.h"

namespace allot::web {

/// The dashboard's page or one of its files. Empty where the request is for neither.
std::optional<http::Response> serve(const http::Request& request);

}  // namespace allot::web
