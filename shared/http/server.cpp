#include "shared/http/server.h"

// Boost 1.81's awaitable.hpp uses std::exchange.
#include <utility>
//
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <thread>

#include "shared/base/file.h"
#include "shared/base/log.h"
#include "shared/base/time.h"
#include "shared/http/url.h"

namespace allot::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using asio::use_awaitable;
using Tcp = asio::ip::tcp;
using Code = boost::system::error_code;
using RequestParser = beast::http::request_parser<beast::http::string_body>;
template <class T = void>
using Task = asio::awaitable<T>;

constexpr Duration kIdleTimeout = 120s;
constexpr Duration kTransferTimeout = 60s;
constexpr Duration kStreamPoll = 100ms;
constexpr Duration kStreamHeartbeat = 10s;

std::string headOf(const Response& response, bool keepAlive) {
  const std::string_view reason = beast::http::obsolete_reason(beast::http::int_to_status(response.status));
  std::string head = fmt::format(
      "HTTP/1.1 {} {}\r\nx-content-type-options: nosniff\r\ncache-control: no-store\r\n"
      "connection: {}\r\n",
      response.status, reason, keepAlive ? "keep-alive" : "close");
  if (!response.stream) head += fmt::format("content-length: {}\r\n", response.body.size());
  if (response.status == 401) head += "www-authenticate: Bearer\r\n";
  for (const auto& [name, value] : response.headers) head += fmt::format("{}: {}\r\n", name, value);
  return head + "\r\n";
}

/// What to tell a client whose request could not be read; nothing where it has merely gone.
std::optional<Response> refusalFor(const Code& code) {
  using Problem = beast::http::error;
  if (code == Problem::body_limit) {
    return errorResponse(Error(
        Fault::TooLarge, fmt::format("the body is larger than the limit of {} MiB", kLargestRequestBody / kMebibyte)));
  }
  if (code == Problem::header_limit || code == Problem::buffer_overflow) {
    return errorResponse(431, "too_large",
                         fmt::format("the header is larger than the limit of {} KiB", kLargestRequestHeader >> 10));
  }
  if (code == Problem::end_of_stream || code.category() != make_error_code(Problem::bad_method).category()) {
    return std::nullopt;
  }
  return errorResponse(Error(Fault::BadInput, "not a valid HTTP request: " + code.message()));
}

/// One connection.
template <class Stream>
class Session {
 public:
  Session(Stream& stream, const Server::Options& options, asio::thread_pool& workers)
      : stream_(stream), options_(options), workers_(workers) {}

  Task<> run() {
    while (true) {
      Request request;
      std::optional<Response> refusal;
      bool keepAlive = false;
      try {
        keepAlive = co_await read(request);
      } catch (const Error& error) {
        refusal = errorResponse(error);
      } catch (const boost::system::system_error& error) {
        refusal = refusalFor(error.code());
        if (!refusal) co_return;
      }
      if (refusal) co_return co_await refuseAndClose(*refusal);

      const bool headOnly = request.method == "HEAD";
      if (headOnly) request.method = "GET";
      Response response;
      const std::function<void()> handle = [&] { response = answer(request); };
      co_await onWorker(handle);
      keepAlive = keepAlive && !response.stream;
      const std::string head = headOf(response, keepAlive);
      co_await send(head, headOnly ? std::string_view() : response.body);
      if (response.stream && !headOnly) co_await pump(response);
      if (!keepAlive) co_return;
    }
  }

 private:
  /// Returns whether the client wants the connection kept.
  Task<bool> read(Request& request) {
    RequestParser parser;
    parser.header_limit(kLargestRequestHeader);
    parser.body_limit(kLargestRequestBody);
    wire().expires_after(kIdleTimeout);
    co_await beast::http::async_read_header(stream_, buffer_, parser, use_awaitable);
    auto& message = parser.get();
    request.method = message.method_string();
    request.target = message.target();
    for (const auto& field : message) request.headers[lowercase(field.name_string())] = field.value();
    if (request.headers.contains("content-length") && request.headers.contains("transfer-encoding")) {
      refuse("a request can't have both Content-Length and Transfer-Encoding");
    }
    if (options_.guard) options_.guard(request);
    if (header(request.headers, "expect") == "100-continue") co_await send("HTTP/1.1 100 Continue\r\n\r\n", "");

    wire().expires_after(kTransferTimeout);
    if (!parser.is_done()) co_await beast::http::async_read(stream_, buffer_, parser, use_awaitable);
    request.body = std::move(message.body());
    co_return message.keep_alive();
  }

  Response answer(const Request& request) const {
    try {
      return options_.handler(request);
    } catch (const std::exception& error) {
      log::error("{} {}: {}", request.method, request.target, error.what());
      return errorResponse(Error(Fault::Internal, error.what()));
    }
  }

  static Task<> call(const std::function<void()>& work) { co_return work(); }

  Task<> onWorker(const std::function<void()>& work) { return asio::co_spawn(workers_, call(work), use_awaitable); }

  Task<> send(std::string_view first, std::string_view second) {
    const std::array<asio::const_buffer, 2> parts{asio::buffer(first), asio::buffer(second)};
    wire().expires_after(kTransferTimeout);
    co_await asio::async_write(stream_, parts, use_awaitable);
  }

  /// Closing with unread input resets the connection, and the client would never see why. So listen a little longer.
  Task<> refuseAndClose(const Response& refusal) {
    const std::string head = headOf(refusal, false);
    co_await send(head, refusal.body);
    wire().socket().shutdown(Tcp::socket::shutdown_send);
    wire().expires_after(2s);
    buffer_.clear();
    const auto space = buffer_.prepare(kLargestRequestHeader);
    while (true) co_await stream_.async_read_some(space, use_awaitable);
  }

  /// Ends when a write fails. The heartbeat, a comment in an event stream, brings that about once the client is gone.
  Task<> pump(const Response& response) {
    asio::steady_timer timer(stream_.get_executor());
    std::string piece;
    const std::function<void()> poll = [&] { piece = response.stream(); };
    for (Duration quiet{};; quiet += kStreamPoll) {
      co_await onWorker(poll);
      if (piece.empty() && quiet >= kStreamHeartbeat) piece = ":\n\n";
      if (!piece.empty()) {
        co_await send(piece, "");
        quiet = {};
      }
      timer.expires_after(kStreamPoll);
      co_await timer.async_wait(use_awaitable);
    }
  }

  beast::tcp_stream& wire() { return beast::get_lowest_layer(stream_); }

  Stream& stream_;
  beast::flat_buffer buffer_{4 * kLargestRequestHeader};
  const Server::Options& options_;
  asio::thread_pool& workers_;
};

}  // namespace

class Server::Listener {
 public:
  explicit Listener(Options options) : options_(std::move(options)), workers_(options_.workers) {
    if (!options_.certificate.empty()) {
      Code code;
      tls_.emplace(asio::ssl::context::tls_server).use_certificate_chain(asio::buffer(options_.certificate), code);
      if (!code) tls_->use_private_key(asio::buffer(options_.key), asio::ssl::context::pem, code);
      if (code) refuse("the certificate or its key can't be used: {}", code.message());
    }
    const Tcp::endpoint endpoint(asio::ip::make_address(options_.address.ip), options_.address.port);
    try {
      acceptor_ = Tcp::acceptor(io_, endpoint);
    } catch (const boost::system::system_error& error) {
      refuse("can't listen on {} port {}: {}", options_.address.ip, options_.address.port, error.code().message());
    }
    url_ = Origin{.tls = tls_.has_value(),
                  .host = options_.address.ip,
                  .port = std::to_string(acceptor_.local_endpoint().port())}
               .url();
    asio::co_spawn(io_, accept(), asio::detached);
    thread_ = std::thread([this] { io_.run(); });
  }

  ~Listener() {
    io_.stop();
    thread_.join();
    workers_.join();
  }

  const std::string& url() const { return url_; }

 private:
  Task<> accept() {
    asio::steady_timer pause(io_);
    while (true) {
      Code code;
      Tcp::socket socket = co_await acceptor_.async_accept(asio::redirect_error(use_awaitable, code));
      if (!code) {
        socket.set_option(Tcp::no_delay(true), code);
        asio::co_spawn(io_, serve(std::move(socket)), asio::detached);
      } else {  // Out of descriptors, most likely: trying again at once would spin.
        pause.expires_after(100ms);
        co_await pause.async_wait(use_awaitable);
      }
    }
  }

  Task<> serve(Tcp::socket socket) {
    beast::tcp_stream plain(std::move(socket));
    if (!tls_) {
      Session session(plain, options_, workers_);
      co_return co_await session.run();
    }
    asio::ssl::stream<beast::tcp_stream&> secure(plain, *tls_);
    plain.expires_after(kTransferTimeout);
    co_await secure.async_handshake(asio::ssl::stream_base::server, use_awaitable);
    Session session(secure, options_, workers_);
    co_await session.run();
  }

  Options options_;
  std::optional<asio::ssl::context> tls_;
  asio::thread_pool workers_;
  asio::io_context io_{1};
  Tcp::acceptor acceptor_{io_};
  std::string url_;
  std::thread thread_;
};

Server::Server(Options options) : listener_(std::make_unique<Listener>(std::move(options))) {}
Server::~Server() = default;
std::string Server::url() const { return listener_->url(); }

bool isLoopback(std::string_view host) {
  Code code;
  const auto address = asio::ip::make_address(std::string(host), code);
  return code ? host == "localhost" : address.is_loopback();
}

ListenAddress parseListenAddress(std::string_view text) {
  const size_t colon = text.rfind(':');
  const auto port = colon == std::string_view::npos ? std::nullopt : parseInteger(text.substr(colon + 1));
  std::string ip(text.substr(0, colon));
  if (ip.starts_with('[') && ip.ends_with(']')) ip = ip.substr(1, ip.size() - 2);
  if (ip.empty()) ip = "0.0.0.0";
  if (ip == "localhost") ip = "127.0.0.1";
  Code code;
  asio::ip::make_address(ip, code);
  if (code || !port || *port < 0 || *port > 65535) {
    refuse("{} is not an address to listen on: write IP:PORT, like 127.0.0.1:7740", quote(text));
  }
  return {ip, static_cast<uint16_t>(*port), isLoopback(ip)};
}

}  // namespace allot::http
