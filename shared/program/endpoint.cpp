#include "shared/program/endpoint.h"

#include "shared/http/server.h"
#include "shared/json/encoding.h"

namespace allot {

std::string tokenIn(const WatchedFile& file) {
  std::string content = file.content();
  const std::string_view text = trim(json::toUtf8(content));
  if (text.empty() || contains(text, "\n") || contains(text, "\r"))
    refuse("{}: a token file must hold one line, the token", file.path());
  return std::string(text);
}

Endpoint::Endpoint(http::Origin server, const Credentials& credentials, std::stop_token stop)
    : server_(std::move(server)),
      serverName_(credentials.serverName),
      stop_(std::move(stop)),
      tokenFile_(credentials.tokenFile),
      authority_(credentials.caFile),
      token_(credentials.tokenFile.empty() ? trim(credentials.token) : tokenIn(tokenFile_)) {
  if (!credentials.caFile.empty() && !contains(authority_.content(), "-----BEGIN"))
    refuse("--ca-file: {} holds no PEM certificate", credentials.caFile);
}

http::Client& Endpoint::prepare(http::Request& request) {
  if (tokenFile_.changed()) token_ = tokenIn(tokenFile_);
  if (!token_.empty()) request.headers["authorization"] = "Bearer " + token_;
  // A file that is emptied as it is rewritten must not bring in the system's authorities.
  const bool hasNewAuthority = authority_.changed() && !authority_.content().empty();
  if (hasNewAuthority || !client_)
    client_.emplace(server_, http::TlsOptions{.authority = authority_.content(), .serverName = serverName_}, stop_);
  return *client_;
}

bool Endpoint::exposesToken() const { return !token_.empty() && !server_.tls && !http::isLoopback(server_.host); }

}  // namespace allot
