#include "shared/http/transport.h"

#include <openssl/err.h>

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace allot::http {

namespace asio = boost::asio;
using Code = boost::system::error_code;

static constexpr size_t kPiece = size_t{64} << 10;

Transport::Transport(Socket socket) : socket_(std::move(socket)) {
  Code ignored;
  socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
  socket_.non_blocking(true, ignored);
}

Transport::~Transport() {
  shutdownOutput();
  SSL_free(tls_);
}

void Transport::cancelIfExpired(Clock::time_point present) {
  Code ignored;
  if (deadline_ <= present) socket_.cancel(ignored);
}

Task<> Transport::wait(Socket::wait_type what) {
  Code code;
  if (Clock::now() >= deadline_) throw Closed(true);
  co_await socket_.async_wait(what, asio::redirect_error(asio::use_awaitable, code));
  if (code) throw Closed(code == asio::error::operation_aborted);
}

Transport::Socket::wait_type Transport::waitNeededAfter(ssize_t result, Socket::wait_type withoutTls) {
  if (tls_ == nullptr) {
    if (result < 0 && (errno == EAGAIN || errno == EINTR)) return withoutTls;
    throw Closed(false);
  }
  const int problem = SSL_get_error(tls_, static_cast<int>(result));
  if (problem == SSL_ERROR_WANT_READ) return Socket::wait_read;
  if (problem == SSL_ERROR_WANT_WRITE) return Socket::wait_write;
  SSL_set_quiet_shutdown(tls_, 1);
  throw Closed(false);
}

Task<bool> Transport::beginsWithTls() {
  char first = 0;
  for (ssize_t got = 0; (got = recv(socket_.native_handle(), &first, 1, MSG_PEEK)) <= 0;)
    co_await wait(waitNeededAfter(got, Socket::wait_read));
  co_return first == SSL3_RT_HANDSHAKE;
}

Task<> Transport::handshake(SSL_CTX* context) {
  tls_ = SSL_new(context);
  if (tls_ == nullptr || SSL_set_fd(tls_, socket_.native_handle()) != 1) throw Closed(false);
  while (true) {
    ERR_clear_error();  // The queue is the thread's, and so is shared with all other connections.
    const int result = SSL_accept(tls_);
    if (result == 1) co_return;
    co_await wait(waitNeededAfter(result, Socket::wait_read));
  }
}

Task<> Transport::read(std::string& input) {
  static thread_local std::string scratch;
  scratch.resize(kPiece);
  // Waiting first gives other connections their turn, however fast this one sends.
  if (tls_ == nullptr || SSL_has_pending(tls_) == 0) co_await wait(Socket::wait_read);
  while (true) {
    if (tls_ != nullptr) ERR_clear_error();
    const ssize_t got = tls_ != nullptr ? SSL_read(tls_, scratch.data(), kPiece)
                                        : recv(socket_.native_handle(), scratch.data(), kPiece, 0);
    if (got > 0) {
      input.append(scratch, 0, static_cast<size_t>(got));
      co_return;
    }
    co_await wait(waitNeededAfter(got, Socket::wait_read));
  }
}

Task<> Transport::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const size_t size = std::min(bytes.size(), kPiece);
    if (tls_ != nullptr) ERR_clear_error();
    const ssize_t sent = tls_ != nullptr ? SSL_write(tls_, bytes.data(), static_cast<int>(size))
                                         : send(socket_.native_handle(), bytes.data(), size, MSG_NOSIGNAL);
    if (sent > 0) {
      bytes.remove_prefix(static_cast<size_t>(sent));
    } else {
      co_await wait(waitNeededAfter(sent, Socket::wait_write));
    }
  }
}

void Transport::shutdownOutput() {
  if (tls_ != nullptr && SSL_is_init_finished(tls_) == 1 && SSL_get_shutdown(tls_) == 0) SSL_shutdown(tls_);
  Code ignored;
  socket_.shutdown(Socket::shutdown_send, ignored);
}

}  // namespace allot::http
