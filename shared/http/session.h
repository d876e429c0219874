#pragma once

#include <set>

#include "shared/http/certificate.h"
#include "shared/http/connection_table.h"
#include "shared/http/deadline.h"
#include "shared/http/fair_share.h"
#include "shared/http/response_writer.h"
#include "shared/http/server.h"

namespace allot::http {

class Session;

/// What a server's connections share. Only its network thread touches it, apart from the fair shares.
struct ServerState {
  explicit ServerState(Server::Options given);

  const Server::Options options;
  std::optional<Certificate> certificate;
  ConnectionTable connections;
  FairShare admissions;
  FairShare requests;
  FairShare streams;
  FairShare unreadAnswers;
  WorkerPool defaultPool;
  std::optional<WorkerPool> bulkPool;
  /// Runs the admissions that must ask another server. If that server hangs, handlers and probes still run.
  std::optional<boost::asio::thread_pool> admissionThreads;
  std::set<Session*> sessions;
  bool draining = false;
};

/// The requests of one connection.
class Session {
 public:
  Session(Transport::Socket socket, ServerState& server);
  Session(Session&&) = delete;
  ~Session();

  Task<> run();
  /// Ends a wait that is past its deadline. While the server drains, it also ends an idle connection.
  void cancelIfExpired(Transport::Clock::time_point present);

 private:
  class IncomingRequest;
  struct Answer {
    Response response;
    FairShare::Holding holding;  ///< What the response takes of its caller's share until it is sent.
  };

  /// Returns whether the connection stays open for another request.
  Task<bool> serveRequest();
  Task<Admitted> admit(const Request& head);
  bool asksForTunnel(const Request& request) const;
  Task<> openTunnel();
  Task<> readBody(IncomingRequest& incoming, WorkerPool& pool, Request& request);
  /// Has a worker run the handler and make its response ready to send.
  Task<Answer> answerOn(WorkerPool& pool, const Admitted& admitted, const Request& request, bool gzip);
  /// It is empty while the handler should go on.
  std::string_view reasonToCancel(const Deadline& deadline, Duration elapsed);
  Task<> refuseAndClose(const Response& refusal);

  Transport transport_;
  ServerState& server_;
  ResponseWriter writer_;
  ConnectionTable::Entry tableEntry_;
  std::string caller_;  ///< The last identity that was admitted on this connection, or else the peer's address.
  std::string input_;
  bool idle_ = false;
};

}  // namespace allot::http
