#pragma once

#include <set>

#include "shared/http/certificate.h"
#include "shared/http/lane.h"
#include "shared/http/server.h"

namespace allot::http {

class Session;

/// What a server's connections share. Only its network thread touches it.
struct Commons {
  explicit Commons(Server::Options given);

  const Server::Options options;
  std::optional<Certificate> certificate;
  Lane usual;
  std::optional<Lane> bulk;
  /// For admissions that must ask another server, so that its silence holds up no worker and no probe.
  std::optional<boost::asio::thread_pool> doormen;
  std::set<Session*> sessions;
  size_t streams = 0, admissions = 0;
  bool draining = false;
};

/// The requests of one connection.
class Session {
 public:
  Session(Wire::Socket socket, Commons& commons);
  Session(Session&&) = delete;
  ~Session();

  Task<> run();
  /// Also ends a connection that is between requests while the server drains.
  void sweep(Wire::Clock::time_point present);

 private:
  class Reading;

  /// Returns whether the connection stays.
  Task<bool> exchange();
  Task<Admitted> admit(const Request& head);
  Task<> readBody(Reading& reading, Lane& lane, Request& request);
  Task<> send(const Response& response, bool keepAlive, bool headOnly);
  Task<> sendBytes(std::string_view bytes);
  Task<> sendChunks(const Response& response);
  Task<> pump(const Response& response);
  Task<> refuseAndClose(const Response& refusal);

  Wire wire_;
  Commons& commons_;
  std::string input_;
  bool idle_ = false;
};

}  // namespace allot::http
