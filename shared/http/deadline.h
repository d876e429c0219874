#pragma once

#include <string_view>

#include "shared/base/time.h"
#include "shared/http/message.h"

namespace allot::http {

/// The header with which a caller limits the time for its request. Its value is a duration, such as "30s".
constexpr std::string_view kTimeoutHeader = "allot-timeout";

// The reasons for which a server cancels a handler.
constexpr std::string_view kCallerLeft = "caller-left";
constexpr std::string_view kCallerDeadline = "caller-deadline";
constexpr std::string_view kServerDeadline = "server-deadline";
constexpr std::string_view kShuttingDown = "shutting-down";

/// How long the handler of one request may take.
struct Deadline {
  Duration timeout{};
  std::string_view reason;  ///< It tells who set the timeout.
};

/// The shorter of the caller's timeout and the server's. It throws if the caller's is malformed.
Deadline deadlineOf(const Request& request, Duration serverTimeout);

/// The answer to a request whose handler was cancelled.
Response cancelledResponse(std::string_view reason, const Deadline& deadline);

}  // namespace allot::http
