#include "shared/http/session.h"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "shared/base/file.h"
#include "shared/base/log.h"

namespace allot::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using asio::use_awaitable;
using Problem = beast::http::error;

constexpr size_t kAdmissionThreads = 8;
constexpr size_t kMaxAdmissions = 512;
constexpr Duration kStreamPoll = 100ms;
constexpr Duration kStreamHeartbeat = 10s;
constexpr Duration kLinger = 2s;

/// Ends a connection with this answer.
struct Refusal : std::exception {
  explicit Refusal(Response given) : response(std::move(given)) {}
  Response response;
};

/// Adds `amount` to a counter for as long as it lives.
class ScopedCount {
 public:
  ScopedCount(size_t& used, size_t amount) : used_(used), amount_(amount) { used_ += amount_; }
  ScopedCount(ScopedCount&&) = delete;
  ~ScopedCount() { used_ -= amount_; }

 private:
  size_t& used_;
  size_t amount_;
};

Response busy(const std::string& message) {
  Response response = errorResponse(Error(Fault::Unreachable, message + ", which is the limit: try again"));
  response.headers["retry-after"] = "1";
  return response;
}

Response tooSlow(std::string_view part, Duration limit) {
  return errorResponse(408, "too_slow",
                       fmt::format("the {} took longer than the limit of {}", part, formatDuration(limit)));
}

Response refusalFor(const boost::system::error_code& code) {
  if (code == Problem::body_limit) {
    return errorResponse(Error(
        Fault::TooLarge, fmt::format("the body is larger than the limit of {} MiB", kMaxRequestBody / kMebibyte)));
  }
  if (code == Problem::header_limit) {
    return errorResponse(431, "too_large",
                         fmt::format("the header is larger than the limit of {} KiB", kMaxRequestHeader >> 10));
  }
  return errorResponse(Error(Fault::BadInput, "not a valid HTTP request: " + code.message()));
}

std::string headOf(const Response& response, bool keepAlive) {
  const std::string_view reason = beast::http::obsolete_reason(beast::http::int_to_status(response.status));
  std::string head = fmt::format("HTTP/1.1 {} {}\r\nx-content-type-options: nosniff\r\nconnection: {}\r\n",
                                 response.status, reason, keepAlive ? "keep-alive" : "close");
  if (!response.headers.contains("cache-control")) head += "cache-control: no-store\r\n";
  if (response.pieces) head += "transfer-encoding: chunked\r\n";
  if (!response.stream && !response.pieces) head += fmt::format("content-length: {}\r\n", response.body.size());
  if (response.status == 401) head += "www-authenticate: Bearer\r\n";
  for (const auto& [name, value] : response.headers) head += fmt::format("{}: {}\r\n", name, value);
  return head + "\r\n";
}

Response answer(const Handler& handler, const Request& request) {
  try {
    return handler(request);
  } catch (const std::exception& error) {
    // Not the query, into which somebody may have put a token.
    log::error("{} {}: {}", request.method, request.target.substr(0, request.target.find('?')), error.what());
    return errorResponse(Error(Fault::Internal, error.what()));
  }
}

Task<> call(const std::function<void()>& work) { co_return work(); }

Task<> runOn(asio::thread_pool& pool, const std::function<void()>& work) {
  return asio::co_spawn(pool, call(work), use_awaitable);
}

}  // namespace

ServerState::ServerState(Server::Options given) : options(std::move(given)), defaultPool(options.workers) {
  if (!options.certificateFile.empty()) certificate.emplace(options.certificateFile, options.keyFile);
  if (!options.admit) return;
  bulkPool.emplace(options.workers);
  admissionThreads.emplace(kAdmissionThreads);
}

/// One request on its way in.
class Session::IncomingRequest {
 public:
  explicit IncomingRequest(Session& session) : session_(session) {
    parser.header_limit(kMaxRequestHeader);
    parser.body_limit(kMaxRequestBody);
  }

  /// Reads the header, or once that is done the body.
  Task<> readPart(std::string_view part, Duration limit) {
    const bool body = parser.is_header_done();
    std::string& input = session_.input_;
    session_.transport_.setTimeout(limit);
    try {
      while (body ? !parser.is_done() : !parser.is_header_done()) {
        boost::system::error_code code = Problem::need_more;
        if (!input.empty()) input.erase(0, parser.put(asio::buffer(input), code));
        if (code == Problem::need_more && input.size() > kMaxRequestHeader) code = Problem::header_limit;
        if (code && code != Problem::need_more) throw Refusal(refusalFor(code));
        if (code) co_await session_.transport_.read(input);
      }
    } catch (const Transport::Closed& closed) {
      if (closed.timedOut) throw Refusal(tooSlow(part, limit));
      throw;
    }
  }

  Request head() {
    const auto& message = parser.get();
    Request request{std::string(message.method_string()), std::string(message.target())};
    for (const auto& field : message) request.headers[lowercase(field.name_string())] = field.value();
    if (request.headers.contains("content-length") && request.headers.contains("transfer-encoding"))
      refuse("a request can't have both Content-Length and Transfer-Encoding");
    return request;
  }

  beast::http::request_parser<beast::http::string_body> parser;
  std::optional<WorkerPool::BodyReservation> reservation;

 private:
  Session& session_;
};

Session::Session(Transport::Socket socket, ServerState& server) : transport_(std::move(socket)), server_(server) {
  server_.sessions.insert(this);
}

Session::~Session() { server_.sessions.erase(this); }

void Session::cancelIfExpired(Transport::Clock::time_point present) {
  transport_.cancelIfExpired(idle_ && server_.draining ? Transport::Clock::time_point::max() : present);
}

Task<> Session::run() {
  const bool tooMany = server_.sessions.size() > server_.options.maxConnections;
  Response refusal;
  try {
    transport_.setTimeout(tooMany ? kLinger : kHeaderTimeout);
    idle_ = true;
    const bool tls = co_await transport_.beginsWithTls();
    idle_ = false;
    if (tls != server_.certificate.has_value()) refuse("this port speaks {}", tls ? "plain HTTP" : "HTTPS");
    if (tls) co_await transport_.handshake(server_.certificate->context());
    if (tooMany) throw Refusal(busy(fmt::format("{} connections are open", server_.options.maxConnections)));
    while (true) {
      const bool keepAlive = co_await serveRequest();
      if (!keepAlive) co_return;
      input_.shrink_to_fit();
      transport_.setTimeout(kIdleTimeout);
    }
  } catch (const Refusal& given) {
    refusal = given.response;
  } catch (const Error& error) {
    refusal = errorResponse(error);
  }
  co_await refuseAndClose(refusal);
}

Task<bool> Session::serveRequest() {
  idle_ = true;
  if (input_.empty()) co_await transport_.read(input_);
  idle_ = false;
  const auto incoming = std::make_unique<IncomingRequest>(*this);
  co_await incoming->readPart("header", kHeaderTimeout);
  Request request = incoming->head();
  const bool headOnly = request.method == "HEAD";
  if (headOnly) request.method = "GET";
  // Probes need no token. If they could have a body, anybody could use up the memory for request bodies.
  if (request.method == "GET" && !incoming->parser.is_done()) refuse("a GET can't have a body");
  const Admitted admitted = co_await admit(request);
  WorkerPool& pool = admitted.bulk ? *server_.bulkPool : server_.defaultPool;
  if (!incoming->parser.is_done()) co_await readBody(*incoming, pool, request);

  Response response;
  const std::function<void()> handle = [&] { response = answer(admitted.handler, request); };
  co_await runOn(pool.threads(), handle);
  incoming->reservation.reset();
  std::string().swap(request.body);
  if (response.stream && server_.streams >= kMaxStreams)
    response = busy(fmt::format("{} streams are open", kMaxStreams));
  const ScopedCount stream(server_.streams, response.stream ? 1 : 0);
  const bool keepAlive = incoming->parser.keep_alive() && !response.stream && !server_.draining;
  co_await send(response, keepAlive, headOnly);
  if (response.stream && !headOnly) co_await sendStream(response);
  co_return keepAlive;
}

Task<Admitted> Session::admit(const Request& head) {
  const Server::Options& options = server_.options;
  Admitted admitted = options.admit ? options.admit(head, Blocking::Forbidden) : Admitted{options.handler};
  if (admitted.handler) co_return admitted;
  if (server_.pendingAdmissions >= kMaxAdmissions)
    throw Refusal(busy(fmt::format("{} callers wait to be checked", kMaxAdmissions)));
  const ScopedCount pending(server_.pendingAdmissions, 1);
  const auto asked = Transport::Clock::now();
  const std::function<void()> ask = [&] {
    if (Transport::Clock::now() - asked > kHeaderTimeout) fail(Fault::Unreachable, "callers can't be checked in time");
    admitted = options.admit(head, Blocking::Allowed);
  };
  co_await runOn(*server_.admissionThreads, ask);
  co_return admitted;
}

Task<> Session::readBody(IncomingRequest& incoming, WorkerPool& pool, Request& request) {
  const size_t size = incoming.parser.content_length().value_or(kMaxRequestBody);
  const auto executor = co_await asio::this_coro::executor;
  incoming.reservation.emplace(pool, size, executor);
  const bool granted = co_await incoming.reservation->waitUntilGranted(kHeaderTimeout);
  if (!granted) throw Refusal(busy(fmt::format("{} MiB of requests are under way", kMaxBodyBytes / kMebibyte)));
  if (header(request.headers, "expect") == "100-continue") co_await sendBytes("HTTP/1.1 100 Continue\r\n\r\n");
  co_await incoming.readPart("body", kTransferTimeout);
  request.body = std::move(incoming.parser.get().body());
}

Task<> Session::send(const Response& response, bool keepAlive, bool headOnly) {
  std::string_view body = headOnly ? std::string_view() : response.body;
  // A small answer goes out as one packet.
  std::string first = headOf(response, keepAlive);
  if (body.size() < SSL3_RT_MAX_PLAIN_LENGTH) first += std::exchange(body, {});
  co_await sendBytes(first);
  co_await sendBytes(body);
  if (response.pieces && !headOnly) co_await sendChunks(response);
}

Task<> Session::sendBytes(std::string_view bytes) {
  for (size_t sent = 0; sent < bytes.size(); sent += kMebibyte) {
    transport_.setTimeout(kTransferTimeout);
    co_await transport_.write(bytes.substr(sent, kMebibyte));
  }
}

Task<> Session::sendChunks(const Response& response) {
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
    co_await runOn(server_.defaultPool.threads(), fetch);
    const std::string chunk = fmt::format("{:x}\r\n{}\r\n", piece.size(), piece);
    co_await sendBytes(chunk);
  } while (!piece.empty());
}

/// Runs until a write fails. A quiet stream sends a comment as a heartbeat, so that it notices when the client is gone.
Task<> Session::sendStream(const Response& response) {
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
  for (Duration quiet{}; !server_.draining; quiet += kStreamPoll) {
    co_await runOn(server_.defaultPool.threads(), poll);
    if (!piece) break;
    if (piece->empty() && quiet >= kStreamHeartbeat) piece = ":\n\n";
    if (!piece->empty()) quiet = {};
    co_await sendBytes(*piece);
    timer.expires_after(kStreamPoll);
    co_await timer.async_wait(use_awaitable);
  }
}

/// Closing with unread input resets the connection, and the client would never see why. So listen a little longer.
Task<> Session::refuseAndClose(const Response& refusal) {
  co_await send(refusal, false, false);
  transport_.shutdownOutput();
  transport_.setTimeout(kLinger);
  idle_ = true;
  while (true) {
    input_.clear();
    co_await transport_.read(input_);
  }
}

}  // namespace allot::http
