#include "aggregator/api/access.h"

#include <openssl/crypto.h>

#include "shared/http/server.h"

namespace allot::api {

void checkAccess(const http::Request& request, const std::string& token) {
  const std::string path = request.target.substr(0, request.target.find('?'));
  if (path == "/healthz" || path == "/readyz") return;
  if (!token.empty()) {
    const std::string_view header = http::header(request.headers, "authorization");
    const std::string_view given = lowercase(header.substr(0, 7)) == "bearer " ? trim(header.substr(7)) : "";
    if (given.size() == token.size() && CRYPTO_memcmp(given.data(), token.data(), token.size()) == 0) return;
    fail(
        Fault::Unauthorized, "{}",
        given.empty() ? "this aggregator needs a token: give --token, or Authorization: Bearer" : "the token is wrong");
  }
  // A page can have its own name resolve to loopback, but it can't change the Host that the browser sends.
  const std::string_view host = http::header(request.headers, "host"), origin = http::header(request.headers, "origin");
  const std::string_view name = host.starts_with('[') ? *between(host, "[", "]") : host.substr(0, host.find(':'));
  if (!host.empty() && !http::isLoopback(lowercase(name)))
    fail(Fault::Forbidden, "without a token, the Host must be localhost or a loopback address");
  if (!origin.empty() && origin != "http://" + std::string(host))
    fail(Fault::Forbidden, "requests from other sites are refused");
}

}  // namespace allot::api
