#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "shared/base/time.h"
#include "shared/http/connector.h"
#include "shared/http/message.h"

namespace allot::http {

/// Headers in which a name may repeat.
using HeaderList = std::vector<std::pair<std::string, std::string>>;

constexpr Duration kClientTimeout = 30s;

/// A connection was made, but it broke or went silent before the response was whole. Its reason is "connection-lost".
class ConnectionLost : public Error {
 public:
  struct Details {
    bool timedOut = false;
    bool responseBegan = false;  ///< The header of a successful response had come.
  };

  ConnectionLost(const std::string& message, Details details)
      : Error(Fault::Unreachable, message, {.reason = "connection-lost"}), details_(details) {}
  const Details& details() const { return details_; }

 private:
  Details details_;
};

/// How long the response's Retry-After header says to wait, up to five minutes. It may hold seconds or a date.
std::optional<Duration> retryAfterOf(const Response& response);

/// A blocking client with one connection, which it keeps alive. For one thread at a time.
/// A failure to connect or a broken connection throws Fault::Unreachable; any HTTP status is an answer.
/// It decodes a body in gzip, and it throws `Cancelled` once its thread's work is cancelled.
class Client {
 public:
  /// A request for `stop` ends the call in progress.
  explicit Client(Origin origin, TlsOptions tls = {}, std::stop_token stop = {}, Route route = {});
  ~Client();

  /// Every later request gets these, besides its own.
  void setCommonHeaders(HeaderList headers);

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
