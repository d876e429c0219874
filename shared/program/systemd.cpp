#include "shared/program/systemd.h"

#include <systemd/sd-daemon.h>

#include "shared/base/time.h"

namespace allot {

SystemdNotifier::SystemdNotifier() : watched_(sd_watchdog_enabled(0, nullptr) > 0) { sd_notify(0, "READY=1"); }

SystemdNotifier::~SystemdNotifier() { sd_notify(0, "STOPPING=1"); }

void SystemdNotifier::alive() {
  const auto present = std::chrono::steady_clock::now();
  if (!watched_ || present - fed_ < 500ms) return;
  fed_ = present;
  sd_notify(0, "WATCHDOG=1");
}

}  // namespace allot
