#include "shared/http/response_writer.h"

#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/http/status.hpp>

#include "shared/base/file.h"
#include "shared/base/log.h"
#include "shared/http/long_body.h"
#include "shared/http/server.h"

namespace allot::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using asio::use_awaitable;

constexpr Duration kStreamPoll = 100ms;
constexpr Duration kStreamHeartbeat = 10s;

std::string headOf(const Response& response, bool keepAlive) {
  const std::string_view reason = beast::http::obsolete_reason(beast::http::int_to_status(response.status));
  std::string head = fmt::format("HTTP/1.1 {} {}\r\nx-content-type-options: nosniff\r\nconnection: {}\r\n",
                                 response.status, reason, keepAlive ? "keep-alive" : "close");
  if (!response.headers.contains("cache-control")) head += "cache-control: no-store\r\n";
  if (response.pieces) head += "transfer-encoding: chunked\r\n";
  if (!response.stream && !response.pieces)
    head += fmt::format("content-length: {}\r\n", response.packed.length + response.body.size());
  if (response.status == 401) head += "www-authenticate: Bearer\r\n";
  for (const auto& [name, value] : response.headers) head += fmt::format("{}: {}\r\n", name, value);
  return head + "\r\n";
}

}  // namespace

Task<> ResponseWriter::send(const Response& response, bool keepAlive, bool headOnly) {
  std::string_view body = headOnly ? std::string_view() : response.body;
  // A small answer goes out as one packet.
  std::string first = headOf(response, keepAlive);
  if (response.packed.frames.empty() && body.size() < SSL3_RT_MAX_PLAIN_LENGTH) first += std::exchange(body, {});
  co_await sendBytes(first);
  if (headOnly) co_return;
  co_await sendPacked(response.packed);
  co_await sendBytes(body);
  if (response.pieces) co_await sendChunks(response);
  if (response.stream) co_await sendStream(response);
}

Task<> ResponseWriter::sendPacked(const PackedBody& body) {
  const auto executor = co_await asio::this_coro::executor;
  std::string buffer;
  for (const PackedBody::Frame& frame : body.frames) {
    // Unpacking a frame takes less time than handing it to a worker would.
    const std::string_view text = textOf(frame, buffer);
    co_await sendBytes(text);
    // This gives other connections their turn, however fast this one reads.
    co_await asio::post(executor, use_awaitable);
  }
}

Task<> ResponseWriter::sendBytes(std::string_view bytes) {
  for (size_t sent = 0; sent < bytes.size(); sent += kMebibyte) {
    transport_.setTimeout(kTransferTimeout);
    co_await transport_.write(bytes.substr(sent, kMebibyte));
  }
}

Task<> ResponseWriter::sendChunks(const Response& response) {
  std::string piece;
  const std::function<void()> fetch = [&] {
    try {
      piece = response.pieces();
    } catch (const std::exception& error) {
      log::error("cutting an answer short: {}", error.what());
      throw Transport::Closed(false);
    }
  };
  do {
    co_await runOn(workers_.threads(), fetch);
    const std::string chunk = fmt::format("{:x}\r\n{}\r\n", piece.size(), piece);
    co_await sendBytes(chunk);
  } while (!piece.empty());
}

/// Runs until a write fails. A quiet stream sends a comment as a heartbeat, so that it notices when the client is gone.
Task<> ResponseWriter::sendStream(const Response& response) {
  asio::steady_timer timer(co_await asio::this_coro::executor);
  std::optional<std::string> piece;
  const std::function<void()> poll = [&] {
    try {
      piece = response.stream();
    } catch (const Error& error) {
      log::debug("ending a stream: {}", error.what());
      piece.reset();
    }
  };
  for (Duration quiet{}; !draining_; quiet += kStreamPoll) {
    co_await runOn(workers_.threads(), poll);
    if (!piece) break;
    if (piece->empty() && quiet >= kStreamHeartbeat) piece = ":\n\n";
    if (!piece->empty()) quiet = {};
    co_await sendBytes(*piece);
    timer.expires_after(kStreamPoll);
    co_await timer.async_wait(use_awaitable);
  }
}

}  // namespace allot::http
