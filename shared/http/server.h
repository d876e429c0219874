#pragma once

#include <memory>
#include <string>

#include "shared/base/time.h"
#include "shared/http/message.h"

namespace allot::http {

constexpr size_t kMaxRequestBody = size_t{8} << 20;
constexpr size_t kMaxRequestHeader = size_t{16} << 10;
/// The memory for all request bodies in progress. Bulk requests have as much again for themselves.
constexpr size_t kMaxBodyBytes = size_t{64} << 20;
constexpr size_t kMaxStreams = 256;
/// The memory for long answers that their callers have yet to read.
constexpr size_t kMaxUnreadMebibytes = 256;
constexpr Duration kHeaderTimeout = 10s;
constexpr Duration kTransferTimeout = 30s;  ///< For a request's body, and for each MiB of a response.
constexpr Duration kIdleTimeout = 120s;     ///< Between the requests of one connection.
constexpr Duration kRequestTimeout = 10min;
constexpr Duration kDrainTimeout = 5s;  ///< For the requests that are under way at shutdown.

struct ListenAddress {
  std::string ip;
  uint16_t port = 0;  ///< 0 takes any free one.
  bool loopback = false;
  bool alsoIpv6 = false;  ///< Set for ":PORT", whose `ip` is 0.0.0.0.
};

/// "127.0.0.1:7740", "localhost:7740", "[::1]:7740", or ":7740" for every interface.
ListenAddress parseListenAddress(std::string_view text);
bool isLoopback(std::string_view host);

/// Whether `Server::Options::admit` may wait for another server. On the network thread it may not.
enum class Blocking { Forbidden, Allowed };

struct Admitted {
  Handler handler;
  bool bulk = false;  ///< Bulk requests have workers and memory of their own, so that no others queue behind them.
  /// The request changes nothing, so its handler may be cancelled: when the caller leaves, when a deadline passes, and
  /// when the server stops. See `CancellationScope`.
  bool readOnly = false;
  std::string caller;  ///< Whose share of the server the request uses. If it is empty, the peer's address stands in.
  bool mayOpenTunnel = false;  ///< If the request asks for a tunnel, it gets one, and the handler is not called.
};

/// Serves on threads of its own from construction to destruction.
class Server {
 public:
  struct Options {
    ListenAddress address;
    size_t workers = 1;  ///< How many handlers run at once. Bulk requests have workers of their own.
    Handler handler;
    /// Takes the place of `handler`. Sees a request before its body is read, and returns its handler or throws an
    /// Error. If it needs to block and that is forbidden, it returns no handler. It is then called again on a thread
    /// where blocking is allowed.
    std::function<Admitted(const Request&, Blocking)> admit;
    /// With a certificate and a key it serves HTTPS. The files are read again when they change.
    std::string certificateFile;
    std::string keyFile;
    size_t maxConnections = 1024;
    Duration requestTimeout = kRequestTimeout;  ///< For the handler of a read-only request.
  };

  /// Throws where the address can't be bound.
  explicit Server(Options options);
  /// Takes no more connections, and first answers the requests that are under way. It cancels the read-only ones.
  ~Server();
  std::string url() const;
  /// Whether both the network thread and a worker have made progress lately. It is thread-safe.
  bool responsive() const;

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace allot::http
