#pragma once

#include "shared/http/message.h"
#include "shared/http/worker_pool.h"

namespace allot::http {

/// Sends responses on one connection, as fast as its reader takes them. No thread waits for that reader.
class ResponseWriter {
 public:
  /// `workers` make the pieces of bodies and streams. A stream ends once `draining` is set.
  ResponseWriter(Transport& transport, WorkerPool& workers, const bool& draining)
      : transport_(transport), workers_(workers), draining_(draining) {}

  Task<> send(const Response& response, bool keepAlive, bool headOnly);
  Task<> sendBytes(std::string_view bytes);

 private:
  Task<> sendPacked(const PackedBody& body);
  Task<> sendChunks(const Response& response);
  Task<> sendStream(const Response& response);

  Transport& transport_;
  WorkerPool& workers_;
  const bool& draining_;
};

}  // namespace allot::http
