#pragma once

#include <chrono>

namespace allot {

/// Tells systemd how a `Type=notify` service is doing. Under anything else it does nothing.
class SystemdNotifier {
 public:
  /// Says that the service is ready.
  SystemdNotifier();
  SystemdNotifier(SystemdNotifier&&) = delete;
  /// Says that it is stopping.
  ~SystemdNotifier();

  /// Feeds the watchdog, if there is one. Call it at least once a second while all is well.
  void alive();

 private:
  bool hasWatchdog_;
  std::chrono::steady_clock::time_point lastFed_;
};

}  // namespace allot
