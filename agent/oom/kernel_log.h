#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "shared/base/file.h"
#include "shared/base/time.h"

namespace allot::oom {

using Uptime = std::chrono::microseconds;

struct LogLine {
  Uptime stamp;
  Time time;
  std::string text;
};

/// One record of /dev/kmsg, or one line of klogctl. Empty unless the kernel wrote it: root can write to the log too.
std::optional<LogLine> parseLogRecord(std::string_view record);

/// The kernel's log, read without taking lines from its other readers.
class KernelLog {
 public:
  /// Gives the lines stamped later than `after`; without one, those that are yet to come.
  explicit KernelLog(std::optional<Uptime> after);

  /// Empty where the log can be read.
  const std::string& failure() const { return failure_; }
  /// Readable when there are lines. Negative where only klogctl works, which copies the whole log at each read.
  int fd() const { return device_.get(); }

  std::vector<LogLine> read();
  /// The stamp of the last line that was read.
  Uptime cursor() const { return cursor_; }

 private:
  Descriptor device_;
  std::string failure_;
  Uptime cursor_{};
  bool caughtUp_ = false;
};

}  // namespace allot::oom
