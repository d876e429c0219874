#include "shared/base/clock_override.h"

#include <atomic>
#include <utility>

namespace allot {
namespace {

std::atomic<const std::function<Time()>*>& activeOverride() {
  static std::atomic<const std::function<Time()>*> tell;
  return tell;
}

}  // namespace

Time machineTime() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

Time now() {
  const std::function<Time()>* tell = activeOverride();
  return tell == nullptr ? machineTime() : (*tell)();
}

ClockOverride::ClockOverride(std::function<Time()> tell) : tell_(std::move(tell)) { activeOverride() = &tell_; }

ClockOverride::~ClockOverride() { activeOverride() = nullptr; }

}  // namespace allot
