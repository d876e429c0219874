#pragma once

// Boost 1.81's awaitable.hpp uses std::exchange.
#include <utility>
//
#include <openssl/ssl.h>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "shared/base/time.h"

namespace allot::http {

template <class T = void>
using Task = boost::asio::awaitable<T>;

/// The bytes of one accepted connection, plain or through TLS. For the server's one network thread.
///
/// It drives OpenSSL on the socket itself. Asio's TLS stream keeps four 17 KiB buffers for each connection, and
/// thousands of agents keep theirs open.
class Transport {
 public:
  using Socket = boost::asio::ip::tcp::socket;
  using Clock = std::chrono::steady_clock;
  /// What every operation throws once the peer is gone or the time is up.
  struct Closed : std::exception {
    explicit Closed(bool byTimeout) : timedOut(byTimeout) {}
    bool timedOut;
  };

  explicit Transport(Socket socket);
  Transport(Transport&&) = delete;
  ~Transport();

  /// Sets one deadline for all that follows.
  void setTimeout(Duration timeout) { deadline_ = Clock::now() + timeout; }
  /// Ends a wait that is past its deadline. The server calls this for every connection, so none needs a timer.
  void cancelIfExpired(Clock::time_point present);

  Task<bool> beginsWithTls();
  Task<> handshake(SSL_CTX* context);
  /// Appends at least one byte.
  Task<> read(std::string& input);
  Task<> write(std::string_view bytes);
  void shutdownOutput();

 private:
  Task<> wait(Socket::wait_type what);
  /// What to wait for before repeating a socket or TLS call that returned `result`. Throws if the call failed.
  Socket::wait_type waitNeededAfter(ssize_t result, Socket::wait_type withoutTls);

  Socket socket_;
  SSL* tls_ = nullptr;
  Clock::time_point deadline_;
};

}  // namespace allot::http
