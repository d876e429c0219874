#pragma once

#include "agent/oom/counters.h"
#include "agent/oom/kernel_log.h"

namespace allot::oom {

/// How far each source of kills has been read, so that a restart neither misses nor repeats one.
struct Bookmark {
  std::string boot;  ///< The log and the counters begin again with each boot.
  std::optional<Uptime> log;
  Time journal;
  std::optional<std::string> hostPrefix;
  ByName<CounterMark> counters;
  bool operator==(const Bookmark&) const = default;
};

/// Empty where the file is missing or damaged.
std::optional<Bookmark> loadBookmark(const std::string& path);
void saveBookmark(const std::string& path, const Bookmark& bookmark);

}  // namespace allot::oom
