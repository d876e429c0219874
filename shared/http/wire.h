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
class Wire {
 public:
  using Socket = boost::asio::ip::tcp::socket;
  using Clock = std::chrono::steady_clock;
  /// What every operation throws once the peer is gone or the time is up.
  struct Ended : std::exception {
    explicit Ended(bool timedOut) : late(timedOut) {}
    bool late;
  };

  explicit Wire(Socket socket);
  Wire(Wire&&) = delete;
  ~Wire();

  /// Sets one deadline for all that follows.
  void allow(Duration patience) { deadline_ = Clock::now() + patience; }
  /// Ends a wait that is past its deadline. The server calls it for all connections, which need no timer then.
  void sweep(Clock::time_point present);

  Task<bool> beginsWithTls();
  Task<> handshake(SSL_CTX* context);
  /// Appends at least one byte.
  Task<> read(std::string& input);
  Task<> write(std::string_view bytes);
  void endOutput();

 private:
  Task<> wait(Socket::wait_type what);
  /// What a call that returned `result` must wait for before it is made again. Throws where it failed.
  Socket::wait_type needOf(ssize_t result, Socket::wait_type usual);

  Socket socket_;
  SSL* tls_ = nullptr;
  Clock::time_point deadline_;
};

}  // namespace allot::http
