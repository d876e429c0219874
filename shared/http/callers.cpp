#include "shared/http/callers.h"

#include "shared/http/server.h"

namespace allot::http {
namespace {

/// The value of a Host header, without its port.
std::string_view hostNameIn(std::string_view host) {
  if (host.starts_with('[')) return between(host, "[", "]").value_or("");
  return host.substr(0, host.find(':'));
}

}  // namespace

void refuseOtherSites(const Request& head) {
  // A page can make its own name resolve to loopback, but it can't change the Host that the browser sends.
  const std::string host = lowercase(header(head.headers, "host"));
  if (!host.empty() && !isLoopback(hostNameIn(host))) {
    fail(Fault::Forbidden, "on loopback, the Host must be localhost or a loopback address");
  }
  const std::string_view origin = header(head.headers, "origin");
  const bool otherOrigin = !origin.empty() && origin != "http://" + host && origin != "https://" + host;
  // An image or a script is fetched without an Origin, but with this header.
  const std::string_view site = header(head.headers, "sec-fetch-site");
  const bool otherSite = !site.empty() && site != "same-origin" && site != "none";
  if (otherOrigin || otherSite) fail(Fault::Forbidden, "requests from other sites are refused");
}

std::string_view bearerTokenOf(const Request& head) {
  constexpr std::string_view kScheme = "bearer ";
  const std::string_view value = header(head.headers, "authorization");
  const bool isBearer = lowercase(value.substr(0, kScheme.size())) == kScheme;
  return isBearer ? trim(value.substr(kScheme.size())) : "";
}

}  // namespace allot::http
