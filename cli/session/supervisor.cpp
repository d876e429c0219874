#include "cli/session/supervisor.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>

#include "shared/base/text.h"
#include "shared/base/wait.h"

namespace allot::cli {
namespace {

constexpr Duration kSupervisionTick = 100ms;
constexpr Duration kShowProgressAfter = 500ms;
constexpr const char* kWipeLine = "\r\x1b[K";
constexpr size_t kMaxActivityLength = 68;

/// How many supervisors exist. There is one line for progress, and the first of them has it.
std::atomic<int> supervisorCount = 0;

}  // namespace

Supervisor::Supervisor(std::string activity, std::optional<Duration> timeout) : activity_(std::move(activity)) {
  const bool onTerminal = supervisorCount++ == 0 && isatty(STDERR_FILENO) != 0;
  if (!onTerminal && !timeout) return;
  thread_ = std::jthread([this, timeout, onTerminal](const std::stop_token& stop) { run(stop, timeout, onTerminal); });
}

Supervisor::~Supervisor() { --supervisorCount; }

void Supervisor::setActivity(std::string activity) {
  const std::lock_guard lock(mutex_);
  activity_ = std::move(activity);
}

void Supervisor::run(const std::stop_token& stop, std::optional<Duration> timeout, bool onTerminal) {
  const auto began = std::chrono::steady_clock::now();
  bool shown = false;
  while (sleepFor(kSupervisionTick, stop)) {
    const auto elapsed = std::chrono::floor<Duration>(std::chrono::steady_clock::now() - began);
    if (timeout && elapsed >= *timeout) deadline_.request_stop();
    if (!onTerminal || elapsed < kShowProgressAfter) continue;
    show(elapsed);
    shown = true;
  }
  if (shown) std::fputs(kWipeLine, stderr);
}

void Supervisor::show(Duration elapsed) {
  const std::lock_guard lock(mutex_);
  std::string text = activity_;
  // A line that wraps can't be wiped. The end of a path tells more than its middle.
  constexpr size_t kKeptInFront = 12;
  if (text.size() > kMaxActivityLength) text.replace(kKeptInFront, text.size() - kMaxActivityLength + 3, "...");
  const auto seconds = std::chrono::round<std::chrono::seconds>(elapsed);
  std::fputs(fmt::format("{}{} ({})", kWipeLine, printable(text), formatDuration(seconds)).c_str(), stderr);
}

}  // namespace allot::cli
