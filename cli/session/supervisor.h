#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "shared/base/time.h"

namespace allot::cli {

/// Keeps the time of one piece of work, from its construction to its destruction.
///
/// If standard error is a terminal and the work takes a while, it shows a line there with the activity and the time so
/// far. It wipes that line at the end.
class Supervisor {
 public:
  Supervisor(std::string activity, std::optional<Duration> timeout);
  ~Supervisor();

  /// Thread-safe.
  void setActivity(std::string activity);
  /// It asks for a stop once the timeout has passed.
  std::stop_token deadline() const { return deadline_.get_token(); }

 private:
  void run(const std::stop_token& stop, std::optional<Duration> timeout, bool onTerminal);
  void show(Duration elapsed);

  std::mutex mutex_;
  std::string activity_;
  std::stop_source deadline_;
  std::jthread thread_;
};

}  // namespace allot::cli
