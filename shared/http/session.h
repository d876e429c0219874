#pragma once

#include <set>

#include "shared/http/certificate.h"
#include "shared/http/server.h"
#include "shared/http/worker_pool.h"

namespace allot::http {

class Session;

/// What a server's connections share. Only its network thread touches it.
struct ServerState {
  explicit ServerState(Server::Options given);

  const Server::Options options;
  std::optional<Certificate> certificate;
  WorkerPool defaultPool;
  std::optional<WorkerPool> bulkPool;
  /// Runs the admissions that must ask another server. If that server hangs, handlers and probes still run.
  std::optional<boost::asio::thread_pool> admissionThreads;
  std::set<Session*> sessions;
  size_t streams = 0;
  size_t pendingAdmissions = 0;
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

  /// Returns whether the connection stays open for another request.
  Task<bool> serveRequest();
  Task<Admitted> admit(const Request& head);
  Task<> readBody(IncomingRequest& incoming, WorkerPool& pool, Request& request);
  Task<> send(const Response& response, bool keepAlive, bool headOnly);
  Task<> sendBytes(std::string_view bytes);
  Task<> sendChunks(const Response& response);
  Task<> sendStream(const Response& response);
  Task<> refuseAndClose(const Response& refusal);

  Transport transport_;
  ServerState& server_;
  std::string input_;
  bool idle_ = false;
};

}  // namespace allot::http
