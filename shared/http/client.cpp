#include "shared/http/client.h"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>

#include "shared/base/file.h"

namespace allot::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using Tcp = asio::ip::tcp;
using Code = boost::system::error_code;
using ResponseParser = beast::http::response_parser<beast::http::buffer_body>;

constexpr size_t kMaxBody = 1024 * kMebibyte;
constexpr size_t kMaxLineLength = 16 * kMebibyte;
constexpr size_t kReadSize = size_t{32} << 10;
constexpr Duration kConnectTimeout = 10s;

asio::ssl::context makeTlsContext(const TlsOptions& options) {
  asio::ssl::context context(asio::ssl::context::tls_client);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  Code code;
  const auto check = [&](std::string_view what) {
    if (code) refuse("{} is not usable PEM: {}", what, code.message());
  };
  if (options.authority.empty()) {
    context.set_default_verify_paths();
  } else {
    context.add_certificate_authority(asio::buffer(options.authority), code);
    check("the certificate authority");
  }
  if (!options.certificate.empty()) {
    context.use_certificate_chain(asio::buffer(options.certificate), code);
    check("the client certificate");
    context.use_private_key(asio::buffer(options.key), asio::ssl::context::pem, code);
    check("the client key");
  }
  context.set_verify_mode(options.skipVerify ? asio::ssl::verify_none : asio::ssl::verify_peer);
  return context;
}

std::string headOf(const Request& request, const Origin& origin) {
  std::string head = fmt::format("{} {}{} HTTP/1.1\r\nhost: {}\r\nuser-agent: allot\r\n", request.method, origin.prefix,
                                 request.target, origin.authority());
  if (request.method != "GET") head += fmt::format("content-length: {}\r\n", request.body.size());
  for (const auto& [name, value] : request.headers) {
    if (value.find_first_of("\r\n") != std::string::npos) refuse("the {} header can't hold a line break", name);
    head += fmt::format("{}: {}\r\n", name, value);
  }
  return head + "\r\n";
}

}  // namespace

class Client::Connection {
 public:
  Connection(Origin origin, TlsOptions tls, std::stop_token stop)
      : origin_(std::move(origin)), options_(std::move(tls)), stop_(std::move(stop)) {}

  const Origin& origin() const { return origin_; }

  /// `onBody` gets the response after each piece of its body, and may consume what is there. False ends the exchange.
  Response exchange(const Request& request, Duration timeout, const std::function<bool(Response&)>& onBody) {
    const std::stop_callback onStop(stop_, [this] { asio::post(io_, [this] { closeSocket(); }); });
    // The server may have closed a connection that sat idle; that shows only once it is used.
    for (bool reused = socket_.is_open();; reused = false) {
      ResponseParser parser;
      bool connected = reused;
      try {
        if (!connected) connect(std::min(timeout, kConnectTimeout));
        connected = true;
        write(request, timeout);
        return read(parser, timeout, onBody);
      } catch (const boost::system::system_error& error) {
        closeSocket();
        const bool closedWhileIdle = reused && !parser.got_some() && error.code() != asio::error::timed_out;
        if (closedWhileIdle) continue;
        throw Error(Fault::Unreachable, fmt::format("can't reach {}: {}", origin_.url(), describe(error.code())),
                    {.reason = connected ? "connection-lost" : ""});
      } catch (...) {
        closeSocket();
        throw;
      }
    }
  }

 private:
  struct Outcome {
    Code code;
    size_t size = 0;
  };
  struct Done {
    Outcome* outcome;
    void operator()(Code code, size_t size = 0) const { *outcome = {code, size}; }
  };

  /// Calls `start` to begin an asynchronous operation, and blocks until it ends or `timeout` has passed.
  Outcome await(Duration timeout, const std::function<void(Done)>& start) {
    if (stop_.stop_requested()) return {asio::error::operation_aborted};
    Outcome outcome;
    start(Done{&outcome});
    io_.restart();
    io_.run_for(timeout);
    if (io_.stopped()) return outcome;
    closeSocket();
    io_.run();
    return {asio::error::timed_out};
  }

  static void check(const Code& code) {
    if (code) throw boost::system::system_error(code);
  }

  void closeSocket() {
    Code ignored;
    socket_.close(ignored);
  }

  std::string describe(const Code& code) {
    const long verdict = tls_ && !options_.skipVerify ? SSL_get_verify_result(tls_->native_handle()) : X509_V_OK;
    if (code.category() == asio::error::get_ssl_category() &&
        ERR_GET_REASON(code.value()) == SSL_R_WRONG_VERSION_NUMBER)
      return "it doesn't speak HTTPS";
    if (verdict == X509_V_OK) return code.message();
    return fmt::format("its certificate is not trusted: {}", X509_verify_cert_error_string(verdict));
  }

  void connect(Duration timeout) {
    tls_.reset();
    buffer_.clear();
    Code code = asio::error::host_not_found;
    for (const auto& address : Tcp::resolver(io_).resolve(origin_.host, origin_.port, Tcp::resolver::numeric_service)) {
      closeSocket();
      code = await(timeout, [&](Done done) { socket_.async_connect(address, done); }).code;
      if (!code) break;
    }
    check(code);
    socket_.set_option(Tcp::no_delay(true));
    // A quiet watch whose server lost power would otherwise look alive until its own timeout.
    socket_.set_option(Tcp::socket::keep_alive(true));
    const int idleSeconds = 15;
    const int probes = 3;
    setsockopt(socket_.native_handle(), IPPROTO_TCP, TCP_KEEPIDLE, &idleSeconds, sizeof idleSeconds);
    setsockopt(socket_.native_handle(), IPPROTO_TCP, TCP_KEEPINTVL, &idleSeconds, sizeof idleSeconds);
    setsockopt(socket_.native_handle(), IPPROTO_TCP, TCP_KEEPCNT, &probes, sizeof probes);
    if (origin_.tls) handshake(timeout);
  }

  void handshake(Duration timeout) {
    if (!context_) context_.emplace(makeTlsContext(options_));
    tls_.emplace(socket_, *context_);
    const std::string& name = options_.serverName.empty() ? origin_.host : options_.serverName;
    SSL* ssl = tls_->native_handle();
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), name.c_str()) != 1) {
      SSL_set1_host(ssl, name.c_str());
      SSL_set_tlsext_host_name(ssl, name.c_str());
    }
    check(await(timeout, [&](Done done) { tls_->async_handshake(asio::ssl::stream_base::client, done); }).code);
  }

  void write(const Request& request, Duration timeout) {
    const std::string head = headOf(request, origin_);
    const std::array parts{asio::buffer(head), asio::buffer(request.body)};
    const auto start = [&](Done done) {
      if (tls_) {
        asio::async_write(*tls_, parts, done);
      } else {
        asio::async_write(socket_, parts, done);
      }
    };
    check(await(timeout, start).code);
  }

  /// Feeds the parser one step, reading from the socket where it needs more.
  void advance(ResponseParser& parser, Duration timeout) {
    Code code = beast::http::error::need_more;
    if (buffer_.size() > 0) buffer_.consume(parser.put(buffer_.data(), code));
    if (code == beast::http::error::need_buffer) return;
    if (code != beast::http::error::need_more) return check(code);
    if (buffer_.size() > kMebibyte) return check(beast::http::error::header_limit);

    const auto space = buffer_.prepare(kReadSize);
    const auto got = await(timeout, [&](Done done) {
      if (tls_) {
        tls_->async_read_some(space, done);
      } else {
        socket_.async_read_some(space, done);
      }
    });
    buffer_.commit(got.size);
    code = got.code;
    if (code == asio::error::eof && parser.got_some()) parser.put_eof(code);
    check(code);
  }

  Response read(ResponseParser& parser, Duration timeout, const std::function<bool(Response&)>& onBody) {
    // Beast's limit adds up over the chunks of a stream. The callers bound what they keep instead.
    parser.body_limit(boost::none);
    parser.header_limit(64 << 10);
    while (!parser.is_header_done()) advance(parser, timeout);
    Response response{.status = static_cast<int>(parser.get().result_int())};
    for (const auto& field : parser.get()) response.headers[lowercase(field.name_string())] = field.value();

    std::string piece(kReadSize, '\0');
    auto& body = parser.get().body();
    bool wanted = true;
    while (wanted && !parser.is_done()) {
      body.data = piece.data();
      body.size = piece.size();
      advance(parser, timeout);
      response.body.append(piece, 0, piece.size() - body.size);
      if (response.body.size() > kMaxBody) check(beast::http::error::body_limit);
      if (body.size < piece.size()) wanted = onBody(response);
    }
    if (!parser.is_done() || !parser.keep_alive()) closeSocket();
    return response;
  }

  Origin origin_;
  TlsOptions options_;
  std::stop_token stop_;
  asio::io_context io_{1};
  Tcp::socket socket_{io_};
  std::optional<asio::ssl::context> context_;
  std::optional<asio::ssl::stream<Tcp::socket&>> tls_;
  beast::flat_buffer buffer_;
};

Client::Client(Origin origin, TlsOptions tls, std::stop_token stop)
    : connection_(std::make_unique<Connection>(std::move(origin), std::move(tls), std::move(stop))) {}

Client::~Client() = default;

const Origin& Client::origin() const { return connection_->origin(); }

Response Client::send(const Request& request, Duration timeout) {
  return connection_->exchange(request, timeout, [](Response&) { return true; });
}

Response Client::download(const Request& request, Duration timeout,
                          const std::function<void(std::string_view)>& onPiece) {
  return connection_->exchange(request, timeout, [&](Response& response) {
    if (response.ok()) onPiece(std::exchange(response.body, {}));
    return true;
  });
}

Response Client::stream(const Request& request, Duration timeout, const std::function<bool(std::string_view)>& onLine) {
  size_t searched = 0;
  return connection_->exchange(request, timeout, [&](Response& response) {
    if (!response.ok()) return true;
    std::string& pending = response.body;
    size_t start = 0;
    for (size_t end = 0; (end = pending.find('\n', std::max(start, searched))) != std::string::npos; start = end + 1) {
      if (!onLine(std::string_view(pending).substr(start, end - start))) return false;
    }
    pending.erase(0, start);
    searched = pending.size();
    if (searched > kMaxLineLength) fail(Fault::TooLarge, "an event is larger than {} MiB", kMaxLineLength / kMebibyte);
    return true;
  });
}

}  // namespace allot::http
