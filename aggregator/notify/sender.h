#pragma once

#include <stop_token>

#include "aggregator/notify/event.h"
#include "aggregator/recording/tracker.h"

namespace allot::notify {

/// Sends to one receiver. Its arguments must outlive it.
class Sender {
 public:
  Sender(const Settings& settings, const Receiver& receiver, history::Database& db, FindingTracker& findings)
      : settings_(settings), receiver_(receiver), db_(db), findings_(findings) {}

  /// Sends some of what is due before `time`, and returns how long to wait. Throws where the receiver fails.
  Duration send(Time time, const std::stop_token& stop);

 private:
  void deliver(std::string body, const std::stop_token& stop);
  /// Each open finding is sent again before its alert would end, and once more when it has closed.
  void sendFindings(Time time, const std::stop_token& stop);

  const Settings& settings_;
  const Receiver& receiver_;
  history::Database& db_;
  FindingTracker& findings_;
  ByName<Event> firing_;  ///< By all that is in its labels.
  Time refreshed_, notBefore_;
};

}  // namespace allot::notify
