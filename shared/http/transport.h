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

  const std::string& peerAddress() const { return peerAddress_; }
  /// Whether the peer has closed its end, even if some of what it sent is still unread.
  bool peerHasClosed();
  /// Whether an operation is waiting for the peer to send or to read.
  bool waitsForPeer() const { return waitsForPeer_; }
  /// Makes that operation fail.
  void abort();

  Task<bool> beginsWithTls();
  Task<> handshake(SSL_CTX* context);
  /// Begins a second TLS session inside the first, in which the client is asked for a certificate. See tunnel.h.
  Task<> handshakeInTunnel(SSL_CTX* context);
  bool isTunnel() const { return outerTls_ != nullptr; }
  /// As Request::clientCertificates.
  std::vector<std::string> clientCertificates() const;
  /// Appends at least one byte.
  Task<> read(std::string& input);
  Task<> write(std::string_view bytes);
  void shutdownOutput();

 private:
  Task<> acceptTls();
  /// Whether OpenSSL holds bytes that it has already taken from the socket.
  bool hasBufferedInput() const;
  Task<> wait(Socket::wait_type what);
  /// What to wait for before repeating a socket or TLS call that returned `result`. Throws if the call failed.
  Socket::wait_type waitNeededAfter(ssize_t result, Socket::wait_type withoutTls);

  Socket socket_;
  std::string peerAddress_;
  SSL* tls_ = nullptr;
  SSL* outerTls_ = nullptr;  ///< In a tunnel, the session that carries `tls_`.
  bool waitsForPeer_ = false;
  bool aborted_ = false;
  Clock::time_point deadline_;
};

}  // namespace allot::http
