#pragma once

#include "shared/base/watched_file.h"
#include "shared/http/client.h"

namespace allot {

/// What `--token`, `--token-file`, `--ca-file` and `--tls-server-name` say.
struct Credentials {
  std::string token;
  std::string tokenFile;
  std::string caFile;
  std::string serverName;
};

/// The token in a file of one line.
std::string tokenIn(const WatchedFile& file);

/// An aggregator or a remote store that we call. Its token and certificate authority are read again when their files
/// change. For one thread at a time.
class Endpoint {
 public:
  /// Throws where a file can't be read.
  Endpoint(http::Origin server, const Credentials& credentials, std::stop_token stop = {});

  /// Gives `request` the token, and returns the client to send it with.
  http::Client& prepare(http::Request& request);
  const http::Origin& server() const { return server_; }
  /// Whether the token would cross a network unencrypted.
  bool exposesToken() const;

 private:
  const http::Origin server_;
  const std::string serverName_;
  const std::stop_token stop_;
  WatchedFile tokenFile_;
  WatchedFile authority_;
  std::string token_;
  std::optional<http::Client> client_;
};

}  // namespace allot
