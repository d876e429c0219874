#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "shared/base/time.h"
#include "shared/http/message.h"
#include "shared/http/url.h"

namespace allot::http {

/// Certificates and keys are PEM text.
struct TlsOptions {
  std::string authority;  ///< Empty: the system's authorities.
  std::string certificate;
  std::string key;
  std::string serverName;  ///< Empty: the origin's host.
  bool skipVerify = false;
  bool operator==(const TlsOptions&) const = default;
};

constexpr Duration kClientTimeout = 30s;

/// A blocking client with one connection, which it keeps alive. For one thread at a time.
/// A failure to connect or a broken connection throws Fault::Unreachable; any HTTP status is an answer.
class Client {
 public:
  /// A request for `stop` ends the call in progress.
  explicit Client(Origin origin, TlsOptions tls = {}, std::stop_token stop = {});
  ~Client();

  /// `timeout` bounds each wait for the server, not the whole exchange.
  Response send(const Request& request, Duration timeout = kClientTimeout);

  /// As `send`, but a successful body goes to `onLine` a line at a time, as it arrives, until that returns false.
  Response stream(const Request& request, Duration timeout, const std::function<bool(std::string_view)>& onLine);

  /// As `send`, but a successful body of any size goes to `onPiece` as it arrives.
  Response download(const Request& request, Duration timeout, const std::function<void(std::string_view)>& onPiece);

  const Origin& origin() const;

 private:
  class Connection;
  std::unique_ptr<Connection> connection_;
};

}  // namespace allot::http
