#pragma once

#include "shared/http/stream.h"

namespace allot::http {

/// Certificates and keys are PEM text.
struct TlsOptions {
  /// Each certificate in it is trusted, be it a root, an intermediate or the server's own. Empty: the system's.
  std::string authority;
  std::string certificate;
  std::string key;
  std::string serverName;  ///< Empty: the origin's host.
  bool skipVerify = false;
  bool alsoSystemAuthorities = false;
  bool operator==(const TlsOptions&) const = default;
};

/// The client's side of TLS. It parses its certificates once, for any number of connections.
class TlsConnector {
 public:
  /// Throws an Error for PEM that is not usable.
  explicit TlsConnector(const TlsOptions& options);
  ~TlsConnector();

  /// Shakes hands with `host` over `inner`.
  std::unique_ptr<Stream> secure(std::unique_ptr<Stream> inner, const std::string& host, Duration timeout);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace allot::http
