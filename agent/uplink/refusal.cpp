#include "agent/uplink/refusal.h"

#include <string>

#include "shared/model/report.h"

namespace allot::uplink {

Refusal classifyRefusal(const http::Response& response) {
  const std::string reason = http::errorOf(response).cause().reason;
  if (reason == kMalformedReport) return Refusal::Permanent;
  // The report may be from before the node was renamed, or the agent may have been given another node's token.
  if (reason == kWrongNode) return Refusal::Ambiguous;
  if (!reason.empty()) return Refusal::Temporary;

  // Release 0.1.0 gives no reasons. Its 400 for a malformed report has the same code as its 400 for plain HTTP on a
  // TLS port, or for a request that a proxy has damaged. A proxy's own response has no code.
  const std::string code = http::errorCodeOf(response);
  if (response.status == 413 && code == "too_large") return Refusal::Permanent;
  if (response.status == 400 && code == "bad_request") return Refusal::Ambiguous;
  return Refusal::Temporary;
}

}  // namespace allot::uplink
