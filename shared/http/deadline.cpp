#include "shared/http/deadline.h"

namespace allot::http {

Deadline deadlineOf(const Request& request, Duration serverTimeout) {
  const std::string_view given = header(request.headers, kTimeoutHeader);
  if (given.empty()) return {serverTimeout, kServerDeadline};
  const Duration asked = within("the header Allot-Timeout", [&] { return parseDuration(given); });
  if (asked <= 0s) refuse("the header Allot-Timeout must be more than 0");
  return asked < serverTimeout ? Deadline{asked, kCallerDeadline} : Deadline{serverTimeout, kServerDeadline};
}

Response cancelledResponse(std::string_view reason, const Deadline& deadline) {
  const Error::Cause cause{.reason = std::string(reason)};
  if (reason == kCallerLeft) return errorResponse(Error(Fault::BadInput, "the caller closed the connection", cause));
  if (reason == kShuttingDown)
    return errorResponse(Error(Fault::Unreachable, "the aggregator is shutting down, so it stopped the work", cause));
  std::string message =
      fmt::format("the deadline of {} passed before the work was done", formatDuration(deadline.timeout));
  if (reason == kServerDeadline) message += "; to allow more time, raise the aggregator's --request-timeout";
  return errorResponse(504, "timeout", message, cause);
}

}  // namespace allot::http
