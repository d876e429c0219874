#pragma once

#include "shared/http/message.h"

namespace allot::api {

/// Throws unless the request may go on. With a token, all but the probes need it. Without one the server is on
/// loopback, and what is kept out is another site's page in the operator's browser.
void checkAccess(const http::Request& request, const std::string& token);

}  // namespace allot::api
