#pragma once

#include "shared/http/message.h"

namespace allot::http {

/// For a server on loopback, which must not serve another site's page that is open in the operator's browser. Throws.
void refuseOtherSites(const Request& head);

/// Empty if the request has none.
std::string_view bearerTokenOf(const Request& head);

}  // namespace allot::http
