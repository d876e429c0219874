#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "agent/uplink/spool.h"
#include "shared/model/extended.h"
#include "shared/program/endpoint.h"

namespace allot::uplink {

/// Sends a spool's reports to one aggregator, on a thread of its own, through every failure.
class Sender {
 public:
  struct Options {
    http::Origin server;
    size_t number = 0;  ///< The server's, in the spool.
    Credentials credentials;
    std::function<void(const Instruction&)> onInstruction;
  };

  /// Throws where a file of the credentials can't be read.
  Sender(Spool& spool, Options options);

  const http::Origin& server() const { return options_.server; }
  /// Whether the last report got through.
  bool connected() const { return connected_; }

 private:
  void run(const std::stop_token& stop);
  void send(Endpoint& link, Spool::Item item);

  Spool& spool_;
  const Options options_;
  std::atomic<bool> connected_ = false;
  Duration delay_{};  ///< After a measurement, as the aggregator asks, so that not all agents send at once.
  std::jthread thread_;
};

}  // namespace allot::uplink
