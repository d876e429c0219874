#pragma once

#include <memory>
#include <string>

#include "shared/base/time.h"
#include "shared/http/message.h"

namespace allot::http {

constexpr size_t kLargestRequestBody = size_t{8} << 20;
constexpr size_t kLargestRequestHeader = size_t{16} << 10;
constexpr size_t kMaxBodyBytes = size_t{64} << 20;  ///< Of all bulk requests together, and of all others.
constexpr size_t kMaxStreams = 128;
/// For a header; for a body, or each MiB of an answer; between requests; and for what is under way at the end.
constexpr Duration kHeaderTimeout = 10s, kTransferTimeout = 30s, kIdleTimeout = 120s, kDrainTimeout = 5s;

struct ListenAddress {
  std::string ip;
  uint16_t port = 0;  ///< 0 takes any free one.
  bool loopback = false;
};

/// "127.0.0.1:7740", "localhost:7740", "[::1]:7740", or ":7740" for every interface.
ListenAddress parseListenAddress(std::string_view text);
bool isLoopback(std::string_view host);

enum class Patience { None, MayWait };

struct Admitted {
  Handler handler;
  bool bulk = false;  ///< Bulk requests have workers and memory of their own, so that no others queue behind them.
};

/// Serves on threads of its own from construction to destruction.
class Server {
 public:
  struct Options {
    ListenAddress address;
    size_t workers = 1;  ///< So many handlers run at once, and as many again for bulk requests.
    Handler handler;
    /// Takes the place of `handler`. Sees a request before its body is read, and returns its handler or throws an
    /// Error. Where it would have to wait and may not, it returns none, and is asked again on another thread.
    std::function<Admitted(const Request&, Patience)> admit;
    std::string certificateFile, keyFile;  ///< With them it serves HTTPS. They are read again as they change.
    size_t maxConnections = 1024;
  };

  /// Throws where the address can't be bound.
  explicit Server(Options options);
  /// Takes no more connections, and first answers the requests that are under way.
  ~Server();
  std::string url() const;
  /// Whether work has lately got through the network thread and a worker. Thread-safe.
  bool responsive() const;

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace allot::http
