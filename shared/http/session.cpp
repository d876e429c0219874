#include "shared/http/session.h"

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "shared/base/cancellation.h"
#include "shared/base/file.h"
#include "shared/base/log.h"
#include "shared/http/date.h"
#include "shared/http/gzip.h"
#include "shared/http/long_body.h"
#include "shared/http/tunnel.h"

namespace allot::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using Problem = beast::http::error;

constexpr size_t kBulkWorkers = 16;
constexpr size_t kAdmissionThreads = 8;
constexpr size_t kMaxAdmissions = 512;
constexpr Duration kLinger = 2s;

/// Ends a connection with this answer.
struct Refusal : std::exception {
  explicit Refusal(Response given) : response(std::move(given)) {}
  Response response;
};

Response overLimit(const std::string& state) { return errorResponse(busyError(state + ", which is the limit")); }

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

/// Leaves out the query, into which somebody may have put a token.
std::string describeForLog(const Request& request) {
  return fmt::format("{} {}", request.method, request.target.substr(0, request.target.find('?')));
}

/// The result is empty if `stop` has cancelled the handler.
std::optional<Response> runHandler(const Handler& handler, const Request& request, const std::stop_token& stop) {
  try {
    const CancellationScope scope(stop);
    throwIfCancelled();  // It may have waited long for a worker.
    return handler(request);
  } catch (const Cancelled&) {
    return std::nullopt;
  } catch (const std::exception& error) {
    log::error("{}: {}", describeForLog(request), error.what());
    return errorResponse(Error(Fault::Internal, error.what()));
  }
}

/// What a response holds while it waits for its reader, rounded up. A short one counts as nothing.
size_t mebibytesHeldBy(const Response& response) {
  if (response.packed.length + response.body.size() < kFrameLength) return 0;
  size_t bytes = response.body.size();
  for (const PackedBody::Frame& frame : response.packed.frames) bytes += frame.bytes.size();
  return bytes / kMebibyte + 1;
}

}  // namespace

ServerState::ServerState(Server::Options given)
    : options(std::move(given)),
      connections(options.maxConnections),
      admissions(kMaxAdmissions, "requests wait to be checked"),
      requests(options.maxConnections, "requests are under way"),
      streams(kMaxStreams, "streams are open"),
      unreadAnswers(kMaxUnreadMebibytes, "MiB of answers wait to be read"),
      defaultPool(options.workers) {
  if (!options.certificateFile.empty()) certificate.emplace(options.certificateFile, options.keyFile);
  if (!options.admit) return;
  bulkPool.emplace(kBulkWorkers);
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
    request.address = session_.transport_.peerAddress();
    request.clientCertificates = session_.transport_.clientCertificates();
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

Session::Session(Transport::Socket socket, ServerState& server)
    : transport_(std::move(socket)),
      server_(server),
      writer_(transport_, server.defaultPool, server.draining),
      tableEntry_(server.connections, transport_),
      caller_(transport_.peerAddress()) {
  server_.sessions.insert(this);
}

Session::~Session() { server_.sessions.erase(this); }

void Session::cancelIfExpired(Transport::Clock::time_point present) {
  transport_.cancelIfExpired(idle_ && server_.draining ? Transport::Clock::time_point::max() : present);
}

Task<> Session::run() {
  const bool tooMany = !server_.connections.makeRoom();
  if (!tooMany) tableEntry_.assignTo(caller_);
  Response refusal;
  try {
    transport_.setTimeout(tooMany ? kLinger : kHeaderTimeout);
    idle_ = true;
    const bool tls = co_await transport_.beginsWithTls();
    idle_ = false;
    if (tls != server_.certificate.has_value()) refuse("this port speaks {}", tls ? "plain HTTP" : "HTTPS");
    if (tls) co_await transport_.handshake(server_.certificate->context());
    if (tooMany) throw Refusal(overLimit(fmt::format("{} connections are open", server_.options.maxConnections)));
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
  if (admitted.mayOpenTunnel && asksForTunnel(request)) {
    co_await openTunnel();
    co_return true;
  }
  if (!admitted.caller.empty()) caller_ = admitted.caller;
  tableEntry_.assignTo(caller_);
  // A connection can't be closed to make room while its request waits for memory or for a worker.
  FairShare::Holding underWay = server_.options.admit ? server_.requests.take(caller_) : nullptr;
  WorkerPool& pool = admitted.bulk ? *server_.bulkPool : server_.defaultPool;
  if (!incoming->parser.is_done()) co_await readBody(*incoming, pool, request);

  // HTTP/1.0 has no chunks, in which a long answer goes out as gzip.
  const bool gzip = incoming->parser.get().version() >= 11 && acceptsGzip(header(request.headers, "accept-encoding"));
  const Answer answer = co_await answerOn(pool, admitted, request, gzip);
  underWay.reset();
  incoming->reservation.reset();
  std::string().swap(request.body);
  const bool keepAlive = incoming->parser.keep_alive() && !answer.response.stream && !server_.draining;
  co_await writer_.send(answer.response, keepAlive, headOnly);
  co_return keepAlive;
}

Task<Session::Answer> Session::answerOn(WorkerPool& pool, const Admitted& admitted, const Request& request, bool gzip) {
  std::stop_source cancellation;
  std::optional<Answer> answer;
  const std::function<void()> work = [&] {
    std::optional<Response> response = runHandler(admitted.handler, request, cancellation.get_token());
    if (!response) return;
    answer.emplace(Answer{std::move(*response)});
    answer->response.headers["date"] = formatDate(std::chrono::floor<Duration>(std::chrono::system_clock::now()));
    packIfLong(answer->response);
    // The answer to a change is never refused, because the caller would conclude that nothing was changed.
    const size_t mebibytes = admitted.readOnly ? mebibytesHeldBy(answer->response) : 0;
    if (mebibytes > 0) answer->holding = server_.unreadAnswers.take(caller_, mebibytes);
    if (answer->response.stream) answer->holding = server_.streams.take(caller_);
    if (gzip) encodeAsGzip(answer->response);
  };
  if (!admitted.readOnly) {
    co_await runOn(pool.threads(), work);
    co_return std::move(answer.value());
  }

  const Deadline deadline = deadlineOf(request, server_.options.requestTimeout);
  const auto began = Transport::Clock::now();
  const auto elapsed = [&] { return std::chrono::floor<Duration>(Transport::Clock::now() - began); };
  std::string_view reason;
  const std::function<void()> supervise = [&] {
    if (reason.empty()) reason = reasonToCancel(deadline, elapsed());
    if (!reason.empty()) cancellation.request_stop();
  };
  co_await runSupervisedOn(pool.threads(), work, supervise);
  if (answer) co_return std::move(*answer);
  log::info("cancelled {} after {}: {}", describeForLog(request), formatDuration(elapsed()), reason);
  Answer cancelled{cancelledResponse(reason, deadline)};
  co_return cancelled;
}

std::string_view Session::reasonToCancel(const Deadline& deadline, Duration elapsed) {
  if (server_.draining) return kShuttingDown;
  if (transport_.peerHasClosed()) return kCallerLeft;
  return elapsed >= deadline.timeout ? deadline.reason : std::string_view();
}

Task<Admitted> Session::admit(const Request& head) {
  const Server::Options& options = server_.options;
  Admitted admitted = options.admit ? options.admit(head, Blocking::Forbidden) : Admitted{options.handler};
  if (admitted.handler) co_return admitted;
  const FairShare::Holding pending = server_.admissions.take(caller_);
  const auto asked = Transport::Clock::now();
  const std::function<void()> ask = [&] {
    if (Transport::Clock::now() - asked > kHeaderTimeout) fail(Fault::Unreachable, "callers can't be checked in time");
    admitted = options.admit(head, Blocking::Allowed);
  };
  co_await runOn(*server_.admissionThreads, ask);
  co_return admitted;
}

bool Session::asksForTunnel(const Request& request) const {
  const bool isPossible = server_.certificate && !transport_.isTunnel() && input_.empty();
  return isPossible && request.method == "GET" && header(request.headers, "upgrade") == kTunnelProtocol;
}

Task<> Session::openTunnel() {
  const std::string consent =
      fmt::format("HTTP/1.1 101 Switching Protocols\r\nconnection: Upgrade\r\nupgrade: {}\r\n\r\n", kTunnelProtocol);
  co_await writer_.sendBytes(consent);
  transport_.setTimeout(kHeaderTimeout);
  co_await transport_.handshakeInTunnel(server_.certificate->context());
}

Task<> Session::readBody(IncomingRequest& incoming, WorkerPool& pool, Request& request) {
  const size_t size = incoming.parser.content_length().value_or(kMaxRequestBody);
  const auto executor = co_await asio::this_coro::executor;
  incoming.reservation.emplace(pool, size, executor);
  const bool granted = co_await incoming.reservation->waitUntilGranted(kHeaderTimeout);
  if (!granted) throw Refusal(overLimit(fmt::format("{} MiB of requests are under way", kMaxBodyBytes / kMebibyte)));
  if (header(request.headers, "expect") == "100-continue") co_await writer_.sendBytes("HTTP/1.1 100 Continue\r\n\r\n");
  co_await incoming.readPart("body", kTransferTimeout);
  request.body = std::move(incoming.parser.get().body());
}

/// Closing with unread input resets the connection, and the client would never see why. So listen a little longer.
Task<> Session::refuseAndClose(const Response& refusal) {
  co_await writer_.send(refusal, false, false);
  transport_.shutdownOutput();
  transport_.setTimeout(kLinger);
  idle_ = true;
  while (true) {
    input_.clear();
    co_await transport_.read(input_);
  }
}

}  // namespace allot::http
