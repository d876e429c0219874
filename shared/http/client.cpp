#include "shared/http/client.h"

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>

#include "shared/base/cancellation.h"
#include "shared/base/file.h"
#include "shared/http/date.h"
#include "shared/http/gzip.h"
#include "shared/http/proxy_tunnel.h"

namespace allot::http {
namespace {

namespace beast = boost::beast;
using ResponseParser = beast::http::response_parser<beast::http::buffer_body>;

constexpr size_t kMaxBody = 1024 * kMebibyte;
constexpr size_t kMaxLineLength = 16 * kMebibyte;
constexpr size_t kReadSize = size_t{32} << 10;
constexpr Duration kConnectTimeout = 10s;

std::string headOf(const Request& request, const HeaderList& common, const Connector& connector) {
  const Origin& origin = connector.origin();
  const Proxy* proxy = connector.forwardingProxy();
  std::string head = fmt::format("{} {}{} HTTP/1.1\r\n", request.method,
                                 proxy != nullptr ? origin.url() : origin.prefix, request.target);
  const auto add = [&](std::string_view name, std::string_view value) {
    if (value.find_first_of("\r\n") != std::string::npos) refuse("the {} header can't hold a line break", name);
    head += fmt::format("{}: {}\r\n", name, value);
  };
  add("host", origin.hostHeader());
  add("user-agent", "allot");
  if (proxy != nullptr && !proxy->user.empty())
    add("proxy-authorization", basicAuthorization(proxy->user, proxy->password));
  if (request.method != "GET") add("content-length", std::to_string(request.body.size()));
  for (const auto& [name, value] : common) add(name, value);
  for (const auto& [name, value] : request.headers) add(name, value);
  return head + "\r\n";
}

}  // namespace

std::optional<Duration> retryAfterOf(const Response& response) {
  constexpr std::chrono::seconds kLongest = 5min;
  const std::string_view text = header(response.headers, "retry-after");
  if (const auto seconds = parseInteger(text)) return 1s * std::clamp<int64_t>(*seconds, 0, kLongest.count());
  const std::optional<Time> until = parseDate(text);
  if (!until) return std::nullopt;
  const Time serverTime = parseDate(header(response.headers, "date")).value_or(now());
  return std::clamp<Duration>(*until - serverTime, 0s, kLongest);
}

class Client::Connection {
 public:
  Connection(Origin origin, TlsOptions tls, std::stop_token stop, Route route)
      : connector_(std::move(origin), std::move(tls), std::move(route)), stop_(std::move(stop)) {}

  const Origin& origin() const { return connector_.origin(); }
  void setCommonHeaders(HeaderList headers) { commonHeaders_ = std::move(headers); }

  /// `onBody` gets the response after each piece of its body, and may consume what is there. False ends the exchange.
  Response exchange(const Request& request, Duration timeout, const std::function<bool(Response&)>& onBody) {
    // The server may have closed a connection that sat idle; that shows only once it is used.
    for (bool reused = stream_ != nullptr;; reused = false) {
      if (!reused) {
        buffer_.clear();
        stream_ = connector_.connectForRequests(std::min(timeout, kConnectTimeout), stop_);
      }
      ResponseParser parser;
      try {
        write(request, timeout);
        return read(parser, timeout, onBody);
      } catch (const StreamError& error) {
        stream_.reset();
        throwIfCancelled();
        const bool closedWhileIdle = reused && !parser.got_some() && !error.timedOut();
        if (closedWhileIdle) continue;
        const bool responseBegan = parser.is_header_done() && parser.get().result_int() / 100 == 2;
        const std::string why = error.timedOut() ? "it has gone silent" : error.what();
        throw ConnectionLost(fmt::format("lost the connection to {}: {}", origin().url(), why),
                             {error.timedOut(), responseBegan});
      } catch (...) {
        stream_.reset();
        throw;
      }
    }
  }

 private:
  using Code = boost::system::error_code;

  static void check(const Code& code) {
    if (code) throw StreamError(code.message());
  }

  void write(const Request& request, Duration timeout) {
    const std::string head = headOf(request, commonHeaders_, connector_);
    if (request.body.size() <= kReadSize) return stream_->write(head + request.body, timeout);
    stream_->write(head, timeout);
    stream_->write(request.body, timeout);
  }

  /// Feeds the parser one step, reading from the stream where it needs more.
  void advance(ResponseParser& parser, Duration timeout) {
    Code code = beast::http::error::need_more;
    if (buffer_.size() > 0) buffer_.consume(parser.put(buffer_.data(), code));
    if (code == beast::http::error::need_buffer) return;
    if (code != beast::http::error::need_more) return check(code);
    if (buffer_.size() > kMebibyte) return check(beast::http::error::header_limit);

    const auto space = buffer_.prepare(kReadSize);
    const size_t got = stream_->read({static_cast<char*>(space.data()), space.size()}, timeout);
    buffer_.commit(got);
    if (got > 0) return;
    if (!parser.got_some()) throw StreamError("it closed the connection");
    parser.put_eof(code);
    check(code);
  }

  Response read(ResponseParser& parser, Duration timeout, const std::function<bool(Response&)>& onBody) {
    // Beast's limit adds up over the chunks of a stream. The callers bound what they keep instead.
    parser.body_limit(boost::none);
    parser.header_limit(64 << 10);
    while (!parser.is_header_done()) advance(parser, timeout);
    Response response{.status = static_cast<int>(parser.get().result_int())};
    for (const auto& field : parser.get()) response.headers[lowercase(field.name_string())] = field.value();

    std::optional<GzipDecoder> gzip;
    if (header(response.headers, "content-encoding") == "gzip" && !parser.is_done()) gzip.emplace();
    std::string piece(kReadSize, '\0');
    auto& body = parser.get().body();
    bool wanted = true;
    while (wanted && !parser.is_done()) {
      body.data = piece.data();
      body.size = piece.size();
      advance(parser, timeout);
      const std::string_view received(piece.data(), piece.size() - body.size);
      if (received.empty()) continue;
      if (gzip) {
        response.body += gzip->add(received);
      } else {
        response.body += received;
      }
      if (response.body.size() > kMaxBody) check(beast::http::error::body_limit);
      wanted = onBody(response);
    }
    if (gzip && wanted) gzip->finish();
    if (!parser.is_done() || !parser.keep_alive()) stream_.reset();
    return response;
  }

  Connector connector_;
  std::stop_token stop_;
  HeaderList commonHeaders_;
  std::unique_ptr<Stream> stream_;
  beast::flat_buffer buffer_;
};

Client::Client(Origin origin, TlsOptions tls, std::stop_token stop, Route route)
    : connection_(std::make_unique<Connection>(std::move(origin), std::move(tls), std::move(stop), std::move(route))) {}

Client::~Client() = default;

const Origin& Client::origin() const { return connection_->origin(); }

void Client::setCommonHeaders(HeaderList headers) { connection_->setCommonHeaders(std::move(headers)); }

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
