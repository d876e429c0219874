#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace allot {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;
using namespace std::chrono_literals;

Time now();

/// RFC 3339 in UTC, with milliseconds where they are not zero.
std::string formatTime(Time time);
/// RFC 3339 with any offset, or a date alone, which is midnight UTC.
std::optional<Time> parseTime(std::string_view text);
/// A time as `parseTime` takes it, "now", or a duration before `present` such as "90m". Throws on anything else.
Time parseTimeOrAge(std::string_view text, Time present);

/// Such as "500ms", "10s", "1.5h", "1h30m" or "7d". Throws on anything else.
Duration parseDuration(std::string_view text);
/// The two largest units: "45s", "3m20s", "2d4h".
std::string formatDuration(Duration duration);

inline double inSeconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }
inline Duration fromSeconds(double seconds) {
  return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}
/// `time`, rounded down to a whole number of steps since the epoch.
inline Time floorTo(Time time, Duration step) { return time - time.time_since_epoch() % step; }

}  // namespace allot
