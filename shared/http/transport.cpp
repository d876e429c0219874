#include "shared/http/transport.h"

#include <openssl/err.h>
#include <poll.h>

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
  asio::ip::address peer = socket_.remote_endpoint(ignored).address();
  // A socket that listens on both families sees an IPv4 peer as ::ffff:a.b.c.d.
  if (peer.is_v6() && peer.to_v6().is_v4_mapped()) peer = asio::ip::make_address_v4(asio::ip::v4_mapped, peer.to_v6());
  peerAddress_ = peer.to_string();
  // Without this, the kernel would keep megabytes for each reader that stalls.
  const int maxUnsent = 4 * kPiece;
  setsockopt(socket_.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &maxUnsent, sizeof maxUnsent);
}

Transport::~Transport() {
  shutdownOutput();
  SSL_free(tls_);
  SSL_free(outerTls_);
}

void Transport::cancelIfExpired(Clock::time_point present) {
  Code ignored;
  if (deadline_ <= present) socket_.cancel(ignored);
}

bool Transport::peerHasClosed() {
  pollfd state{socket_.native_handle(), POLLRDHUP, 0};
  return poll(&state, 1, 0) > 0;
}

void Transport::abort() {
  aborted_ = true;
  Code ignored;
  socket_.cancel(ignored);
}

Task<> Transport::wait(Socket::wait_type what) {
  Code code;
  if (Clock::now() >= deadline_) throw Closed(true);
  waitsForPeer_ = true;
  co_await socket_.async_wait(what, asio::redirect_error(asio::use_awaitable, code));
  waitsForPeer_ = false;
  if (aborted_) throw Closed(false);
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
  co_await acceptTls();
}

Task<> Transport::handshakeInTunnel(SSL_CTX* context) {
  outerTls_ = std::exchange(tls_, SSL_new(context));
  BIO* carrier = tls_ == nullptr ? nullptr : BIO_new(BIO_f_ssl());
  if (carrier == nullptr) throw Closed(false);
  BIO_set_ssl(carrier, outerTls_, BIO_NOCLOSE);
  SSL_set_bio(tls_, carrier, carrier);
  // Any certificate passes here. Whoever admits a request knows the authorities, and may have to ask for them.
  SSL_set_verify(tls_, SSL_VERIFY_PEER, [](int /*trusted*/, X509_STORE_CTX* /*chain*/) { return 1; });
  co_await acceptTls();
}

std::vector<std::string> Transport::clientCertificates() const {
  const X509* own = isTunnel() ? SSL_get0_peer_certificate(tls_) : nullptr;
  if (own == nullptr) return {};
  const auto derOf = [](const X509* certificate) {
    std::string der(std::max(i2d_X509(certificate, nullptr), 0), '\0');
    auto* out = reinterpret_cast<unsigned char*>(der.data());
    i2d_X509(certificate, &out);
    return der;
  };
  std::vector<std::string> chain{derOf(own)};
  const STACK_OF(X509)* issuers = SSL_get_peer_cert_chain(tls_);
  for (int i = 0; i < sk_X509_num(issuers); ++i) chain.push_back(derOf(sk_X509_value(issuers, i)));
  return chain;
}

bool Transport::hasBufferedInput() const {
  return (tls_ != nullptr && SSL_has_pending(tls_) == 1) || (isTunnel() && SSL_has_pending(outerTls_) == 1);
}

Task<> Transport::acceptTls() {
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
  if (!hasBufferedInput()) co_await wait(Socket::wait_read);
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
