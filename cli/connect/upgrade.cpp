#include "cli/connect/upgrade.h"

#include <algorithm>
#include <array>
#include <utility>
//
#include <boost/asio/system_executor.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "shared/http/tunnel.h"

namespace allot::cli {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using Code = boost::system::error_code;
using TextResponse = beast::http::response<beast::http::string_body>;

/// Gives a Stream the shape that Beast's blocking calls need. The Stream's exceptions pass through those calls.
struct BeastStream {
  http::Stream* stream;
  Duration timeout;

  // NOLINTBEGIN(readability-identifier-naming)
  using executor_type = asio::any_io_executor;
  static executor_type get_executor() { return asio::system_executor(); }

  template <class Buffers>
  size_t read_some(const Buffers& buffers, Code& code) {
    const asio::mutable_buffer first = beast::buffers_front(buffers);
    const size_t size = stream->read({static_cast<char*>(first.data()), first.size()}, timeout);
    code = size == 0 ? Code(asio::error::eof) : Code();
    return size;
  }
  template <class Buffers>
  size_t write_some(const Buffers& buffers, Code& code) {
    const std::string bytes = beast::buffers_to_string(buffers);
    stream->write(bytes, timeout);
    code = {};
    return bytes.size();
  }
  // Beast checks that these two exist, and never calls them.
  template <class Buffers>
  size_t read_some(const Buffers& buffers);
  template <class Buffers>
  size_t write_some(const Buffers& buffers);
  // NOLINTEND(readability-identifier-naming)

  friend void teardown(beast::role_type /*role*/, BeastStream& /*stream*/, Code& code) { code = {}; }
  friend void beast_close_socket(BeastStream& /*stream*/) {}  // NOLINT(readability-identifier-naming)
};

void throwIfBroken(const Code& code) {
  if (code) throw http::StreamError(code.message());
}

Error refusalIn(const TextResponse& response) {
  return http::errorOf({.status = static_cast<int>(response.result_int()), .body = response.body()});
}

/// Each message begins with the number of its channel, and each channel with the port's number in two bytes.
class ForwardedPort final : public http::Stream {
 public:
  ForwardedPort(std::unique_ptr<http::Stream> connection, const UpgradeRequest& request)
      : connection_(std::move(connection)), socket_(BeastStream{connection_.get(), request.timeout}) {
    socket_.set_option(beast::websocket::stream_base::decorator([request](beast::websocket::request_type& sent) {
      sent.set("user-agent", "allot");
      sent.set("sec-websocket-protocol", "v4.channel.k8s.io");
      for (const auto& [name, value] : request.headers) sent.insert(name, value);
    }));
    TextResponse response;
    response.result(0U);
    Code code;
    socket_.handshake(response, request.host, request.target, code);
    if (code && response.result_int() >= 400) throw refusalIn(response);
    throwIfBroken(code);
    socket_.binary(true);
    socket_.auto_fragment(false);
  }

  size_t read(std::span<char> into, Duration timeout) override {
    socket_.next_layer().timeout = timeout;
    while (unread_.empty()) {
      if (!receive()) return 0;
    }
    const size_t size = unread_.copy(into.data(), into.size());
    unread_.remove_prefix(size);
    return size;
  }

  void write(std::string_view bytes, Duration timeout) override {
    socket_.next_layer().timeout = timeout;
    // Go's WebSocket server takes each frame for a message, so none may be split.
    constexpr size_t kMaxMessage = 4000;
    for (size_t sent = 0; sent < bytes.size(); sent += kMaxMessage) {
      const std::string message = static_cast<char>(kData) + std::string(bytes.substr(sent, kMaxMessage));
      Code code;
      socket_.write(asio::buffer(message), code);
      throwIfBroken(code);
    }
  }

 private:
  static constexpr size_t kData = 0, kErrors = 1;

  /// Puts the next message's data into `unread_`. Returns false at the end of the stream.
  bool receive() {
    message_.clear();
    Code code;
    socket_.read(message_, code);
    if (code == beast::websocket::error::closed || code == asio::error::eof) return false;
    throwIfBroken(code);
    std::string_view content(static_cast<const char*>(message_.data().data()), message_.size());
    const size_t channel = content.empty() ? kErrors + 1 : static_cast<unsigned char>(content.front());
    if (channel > kErrors) return true;
    content.remove_prefix(1);
    const size_t skipped = std::min(portBytesLeft_.at(channel), content.size());
    portBytesLeft_.at(channel) -= skipped;
    content.remove_prefix(skipped);
    if (channel == kErrors && !content.empty()) throw http::StreamError(std::string(trim(content)));
    unread_ = content;
    return true;
  }

  std::unique_ptr<http::Stream> connection_;
  beast::websocket::stream<BeastStream, false> socket_;
  beast::flat_buffer message_;
  std::string_view unread_;
  std::array<size_t, 2> portBytesLeft_{2, 2};
};

}  // namespace

void upgradeToTunnel(http::Stream& connection, const UpgradeRequest& request) {
  beast::http::request<beast::http::empty_body> sent(beast::http::verb::get, request.target, 11);
  sent.set("host", request.host);
  sent.set("user-agent", "allot");
  sent.set("connection", "Upgrade");
  sent.set("upgrade", http::kTunnelProtocol);
  for (const auto& [name, value] : request.headers) sent.insert(name, value);

  BeastStream stream{&connection, request.timeout};
  Code code;
  beast::http::write(stream, sent, code);
  throwIfBroken(code);
  // In TLS the client speaks first, so nothing of the tunnel can be left behind in this buffer.
  beast::flat_buffer buffer;
  TextResponse response;
  beast::http::read(stream, buffer, response, code);
  throwIfBroken(code);
  if (response.result() == beast::http::status::switching_protocols) return;
  const Error refusal = refusalIn(response);
  const bool isAggregators = !http::errorCodeOf({.body = response.body()}).empty();
  if (isAggregators && refusal.fault() == Fault::NotFound)
    fail(Fault::Unreachable, "it opens no tunnel: its image is older than its chart");
  throw Error(refusal);
}

std::unique_ptr<http::Stream> upgradeToPortForward(std::unique_ptr<http::Stream> connection,
                                                   const UpgradeRequest& request) {
  return std::make_unique<ForwardedPort>(std::move(connection), request);
}

}  // namespace allot::cli
