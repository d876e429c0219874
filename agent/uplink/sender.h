#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <thread>

#include "agent/uplink/spool.h"
#include "shared/model/extended.h"
#include "shared/program/endpoint.h"

namespace allot::uplink {

/// Sends a spool's reports to one aggregator, on a thread of its own. It retries after every failure.
class Sender {
 public:
  struct Options {
    http::Origin server;
    size_t number = 0;  ///< The number by which the spool knows this server.
    Credentials credentials;
    std::function<void(const CapacityInstruction&)> onInstruction;
  };

  /// Throws where a file of the credentials can't be read.
  Sender(Spool& spool, Options options);

  const http::Origin& server() const { return options_.server; }
  /// Whether the last report got through. A report that fails while others are accepted doesn't count.
  bool connected() const { return connected_; }

 private:
  void run(const std::stop_token& stop);
  /// Returns whether the next report may follow at once.
  bool deliver(Endpoint& endpoint, Spool::Item item, const std::stop_token& stop);
  /// Returns whether the report is off the spool, so that the next may follow at once.
  bool handleFailure(const std::string& name, Refusal refusal, const Error& error);
  /// Logs a failure of the server as a whole, unless it is the same as the last one.
  void markDisconnected(const Error& error);

  Spool& spool_;
  const Options options_;
  std::atomic<bool> connected_ = false;
  /// How long to hold back a new measurement. The aggregator sets it, so that not all agents send at once.
  Duration sendDelay_{};
  std::string lastLogged_;
  Time nextPostponedWarning_;
  std::jthread thread_;
};

}  // namespace allot::uplink
