#include "agent/cgroup/stalls.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "agent/cgroup/kernel_file.h"

namespace allot::cgroup {
namespace {

constexpr size_t kMaxThreads = 500;

Stalls::Waited readPressure(const Mounts& mounts, const std::string& path, const std::string& resource) {
  std::string_view text = readKernelFile(mounts.unified.file(path, resource + ".pressure"));
  if (text.empty() && path == "/" && mounts.kernel) text = readKernelFile("/proc/pressure/" + resource);
  const auto totalOf = [&](std::string_view line) {
    return leadingNumber(between(between(text, line, "\n").value_or(""), "total=", " ").value_or(""));
  };
  return {totalOf("some "), totalOf("full ")};
}

/// Over all devices. `key` comes right before the number. A file without lines is one of a cgroup without I/O.
Stalls::Counter sumOfDevices(std::string_view text, std::string_view key) {
  Bytes sum;
  for (size_t at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1))
    sum += Bytes(leadingNumber(text.substr(at + key.size())).value_or(0));
  return sum.value;
}

void readIo(const Mount& io, const std::string& path, Stalls& stalls) {
  const std::string file = io.file(path, io.v2 ? "io.stat" : "blkio.throttle.io_service_bytes_recursive");
  const std::string_view text = readKernelFile(file);
  if (text.empty() && !exists(file)) return;
  stalls.bytesRead = sumOfDevices(text, io.v2 ? "rbytes=" : " Read ");
  stalls.bytesWritten = sumOfDevices(text, io.v2 ? "wbytes=" : " Write ");
}

void readMemoryEvents(const Mount& memory, const std::string& path, Stalls& stalls) {
  if (!memory.v2) {
    stalls.limitHits = leadingNumber(readKernelFile(memory.file(path, "memory.failcnt")));
    return;
  }
  const std::string_view events = readKernelFile(memory.file(path, "memory.events"));
  if (const auto max = keyedNumber(events, "max"))
    stalls.limitHits = (Amount(*max) + Amount(keyedNumber(events, "high").value_or(0))).value;
  stalls.swap = leadingNumber(readKernelFile(memory.file(path, "memory.swap.current")));
}

/// The node's, since its root cgroup has none.
Stalls::Counter swapOfHost() {
  const std::string_view text = readKernelFile("/proc/meminfo");
  const auto total = keyedNumber(text, "SwapTotal:"), free = keyedNumber(text, "SwapFree:");
  return total && free ? scaled(*total - *free, 1024) : std::nullopt;
}

/// By how much a counter rose, as a multiple of `whole`.
std::optional<double> riseOf(Stalls::Counter before, Stalls::Counter after, double whole) {
  if (!before || !after || *after < *before) return std::nullopt;
  return whole > 0 ? static_cast<double>(*after - *before) / whole : 0.0;
}

}  // namespace

Stalls readStalls(const Mounts& mounts, const std::string& path, bool hasQuota) {
  Stalls stalls;
  if (hasQuota) {
    const std::string_view stat = readKernelFile(mounts.cpu.file(path, "cpu.stat"));
    stalls.periods = keyedNumber(stat, "nr_periods");
    stalls.throttledPeriods = keyedNumber(stat, "nr_throttled");
    stalls.throttledTime = keyedNumber(stat, mounts.cpu.v2 ? "throttled_usec" : "throttled_time");
    if (stalls.throttledTime && !mounts.cpu.v2) *stalls.throttledTime /= 1000;
  }
  stalls.cpu = readPressure(mounts, path, "cpu");
  if (stalls.cpu.some || !mounts.kernel) {
    stalls.memory = readPressure(mounts, path, "memory");
    stalls.io = readPressure(mounts, path, "io");
  }
  readIo(mounts.io, path, stalls);
  readMemoryEvents(mounts.memory, path, stalls);
  if (path == "/" && mounts.kernel && mounts.hostRoot) stalls.swap = swapOfHost();
  return stalls;
}

void describeStalls(const Stalls& before, const Stalls& after, std::chrono::nanoseconds span, CgroupReport& report) {
  const double seconds = std::chrono::duration<double>(span).count();
  const auto atMostOne = [](std::optional<double> share) {
    return share ? std::optional(std::min(*share, 1.0)) : share;
  };
  const auto shareOf = [&](Stalls::Counter from, Stalls::Counter to) {
    return atMostOne(riseOf(from, to, seconds * 1e6));
  };
  const auto rateOf = [&](Stalls::Counter Stalls::*counter) {
    const std::optional<double> rate = riseOf(before.*counter, after.*counter, seconds);
    return rate ? std::optional(std::ceil(*rate)) : rate;
  };
  report.cpuThrottled = atMostOne(riseOf(before.throttledPeriods, after.throttledPeriods,
                                         static_cast<double>(after.periods.value_or(0) - before.periods.value_or(0))));
  report.pressure = {shareOf(before.cpu.some, after.cpu.some),       shareOf(before.memory.some, after.memory.some),
                     shareOf(before.io.some, after.io.some),         shareOf(before.cpu.full, after.cpu.full),
                     shareOf(before.memory.full, after.memory.full), shareOf(before.io.full, after.io.full)};
  report.activity = {.throttledTime = shareOf(before.throttledTime, after.throttledTime),
                     .cpuWaiting = shareOf(before.threadsWaited, after.threadsWaited),
                     .swap = after.swap ? std::optional(static_cast<double>(*after.swap)) : std::nullopt,
                     .ioRead = rateOf(&Stalls::bytesRead),
                     .ioWrite = rateOf(&Stalls::bytesWritten),
                     .limitHits = rateOf(&Stalls::limitHits),
                     .refaults = rateOf(&Stalls::refaults)};
}

Stalls::Counter ThreadDelays::read(const std::string& tasksFile) {
  const std::string tasks(readKernelFile(tasksFile));
  std::vector<std::pair<int64_t, int64_t>> threads;
  for (const std::string_view line : split(tasks, '\n')) {
    const int64_t id = leadingNumber(line).value_or(0);
    const std::string_view stat = readKernelFile(fmt::format("/proc/{}/schedstat", id));
    const auto delay = leadingNumber(stat.substr(std::min(stat.find(' '), stat.size())));
    if (delay) threads.emplace_back(id, *delay);
    if (threads.size() == kMaxThreads) break;
  }
  std::ranges::sort(threads);
  for (const auto& [id, delay] : threads) {
    const auto known = std::ranges::lower_bound(last_, id, {}, &std::pair<int64_t, int64_t>::first);
    if (known != last_.end() && known->first == id && delay >= known->second) total_ += (delay - known->second) / 1000;
  }
  last_ = std::move(threads);
  return last_.empty() ? std::nullopt : Stalls::Counter(total_);
}

Stalls::Counter ThreadDelays::skip() {
  last_ = {};
  return total_;
}

}  // namespace allot::cgroup
