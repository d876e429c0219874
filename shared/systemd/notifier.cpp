#include "shared/systemd/notifier.h"

#include <systemd/sd-daemon.h>

#include "shared/base/time.h"

namespace allot {

SystemdNotifier::SystemdNotifier() : hasWatchdog_(sd_watchdog_enabled(0, nullptr) > 0) { sd_notify(0, "READY=1"); }

SystemdNotifier::~SystemdNotifier() { sd_notify(0, "STOPPING=1"); }

void SystemdNotifier::alive() {
  const auto present = std::chrono::steady_clock::now();
  if (!hasWatchdog_ || present - lastFed_ < 500ms) return;
  lastFed_ = present;
  sd_notify(0, "WATCHDOG=1");
}

}  // namespace allot
