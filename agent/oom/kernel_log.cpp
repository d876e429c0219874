#include "agent/oom/kernel_log.h"

#include <fcntl.h>
#include <sys/klog.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>

#include "agent/cgroup/kernel_file.h"
#include "shared/base/text.h"

namespace allot::oom {
namespace {

using cgroup::leadingNumber;

// The commands of klogctl.
constexpr int kReadAll = 3;
constexpr int kBufferSize = 10;

constexpr int kFirstUserPriority = 8;
/// Far past any uptime, and small enough to count in nanoseconds.
constexpr std::chrono::seconds kMaxUptime = std::chrono::years(100);

/// /dev/kmsg writes a backslash and each byte that is not printable ASCII as \xNN.
std::string unescape(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = text[i];
    if (text.substr(i).starts_with("\\x") && i + 4 <= text.size()) {
      std::from_chars(text.data() + i + 2, text.data() + i + 4, byte, 16);
      i += 3;
    }
    plain += static_cast<char>(byte);
  }
  return plain;
}

template <class Each>
void readDevice(int fd, Each&& each) {
  std::array<char, 8192> record;
  while (true) {
    const ssize_t size = read(fd, record.data(), record.size());
    if (size > 0) each({record.data(), static_cast<size_t>(size)});
    if (size == 0 || (size < 0 && errno != EPIPE)) return;  // EPIPE: lines were overwritten; the next read goes on.
  }
}

template <class Each>
void readBuffer(Each&& each) {
  std::string text(std::max(klogctl(kBufferSize, nullptr, 0), 0), '\0');
  text.resize(std::max(klogctl(kReadAll, text.data(), static_cast<int>(text.size())), 0));
  for (const auto line : split(text, '\n')) each(line);
}

}  // namespace

std::optional<LogLine> parseLogRecord(std::string_view record) {
  record = record.substr(0, record.find('\n'));
  if (record.starts_with('<')) {  // <PRIORITY>[SECONDS.MICROS] TEXT
    const auto priority = leadingNumber(record.substr(1));
    const auto seconds = leadingNumber(between(record, ">[", ".").value_or(""));
    const auto micros = leadingNumber(between(record, ".", "]").value_or(""));
    const size_t start = record.find("] ");
    if (!priority || *priority >= kFirstUserPriority || !seconds || !micros || start == record.npos)
      return std::nullopt;
    if (1s * *seconds > kMaxUptime || Uptime(*micros) >= 1s) return std::nullopt;
    return LogLine{.stamp = 1s * *seconds + Uptime(*micros), .text = std::string(record.substr(start + 2))};
  }
  const size_t start = record.find(';');  // PRIORITY,SEQUENCE,MICROS,FLAGS;TEXT
  const auto fields = split(record.substr(0, start), ',');
  if (start == record.npos || fields.size() < 3) return std::nullopt;
  const auto priority = parseInteger(fields[0]);
  const auto stamp = parseInteger(fields[2]);
  if (!priority || *priority >= kFirstUserPriority || !stamp) return std::nullopt;
  if (*stamp < 0 || Uptime(*stamp) > kMaxUptime) return std::nullopt;
  return LogLine{.stamp = Uptime(*stamp), .text = unescape(record.substr(start + 1))};
}

KernelLog::KernelLog(std::optional<Uptime> after)
    : device_(open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC)), cursor_(after.value_or(Uptime(-1))) {
  if (!device_) {
    const std::string why = systemError();
    if (klogctl(kBufferSize, nullptr, 0) < 0) failure_ = "/dev/kmsg: " + why + "; klogctl: " + systemError();
  }
  if (!after) read();
}

std::vector<LogLine> KernelLog::read() {
  std::vector<LogLine> lines;
  if (!failure_.empty()) return lines;
  const Time present = now();
  const auto uptime = std::chrono::steady_clock::now().time_since_epoch();
  const bool live = std::exchange(caughtUp_, true);
  const Uptime seen = live && device_ ? Uptime(-1) : cursor_;
  const auto take = [&](std::string_view record) {
    auto line = parseLogRecord(record);
    if (!line || line->stamp <= seen) return;
    cursor_ = std::max(cursor_, line->stamp);
    // The log's clock drifts from ours, so its stamp is used only for lines from while the agent was down.
    line->time = live ? present : std::min(present, present - std::chrono::round<Duration>(uptime - line->stamp));
    if (contains(line->text, "oom") || contains(line->text, "memory")) lines.push_back(std::move(*line));
  };
  if (device_) {
    readDevice(device_.get(), take);
  } else {
    readBuffer(take);
  }
  return lines;
}

}  // namespace allot::oom
