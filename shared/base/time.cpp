#include "shared/base/time.h"

#include <array>
#include <charconv>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace allot {
namespace {

namespace chrono = std::chrono;

constexpr std::array<std::pair<std::string_view, Duration>, 5> kUnits{
    {{"d", 24h}, {"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}}};
constexpr Duration kMaxDuration = 24h * 365 * 50;

/// Whether `text` has the shape of `pattern`, where 9 stands for a digit.
bool hasShape(std::string_view text, std::string_view pattern) {
  if (text.size() != pattern.size()) return false;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool isDigit = text[i] >= '0' && text[i] <= '9';
    const bool matches = pattern[i] == '9' ? isDigit : text[i] == pattern[i];
    if (!matches) return false;
  }
  return true;
}

int digitsAt(std::string_view text, size_t start, size_t count) {
  return static_cast<int>(parseInteger(text.substr(start, count)).value_or(0));
}

std::optional<Duration> tryDuration(std::string_view text) {
  if (text.empty()) return std::nullopt;
  Duration total{};
  while (!text.empty() && text != "0") {
    double number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
    if (error != std::errc() || !(number >= 0)) return std::nullopt;
    text.remove_prefix(static_cast<size_t>(end - text.begin()));
    const std::string_view name = text.substr(0, text.find_first_of("0123456789"));
    std::optional<double> seconds;
    for (const auto& [unitName, unit] : kUnits) {
      if (name == unitName) seconds = number * inSeconds(unit);
    }
    if (!seconds || *seconds > inSeconds(kMaxDuration - total)) return std::nullopt;
    total += fromSeconds(*seconds);
    text.remove_prefix(name.size());
  }
  return total;
}

}  // namespace

std::string formatTime(Time time) {
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(time - day);
  const auto millis = clock.subseconds().count();
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(),
                     millis == 0 ? "" : fmt::format(".{:03}", millis));
}

std::optional<Time> parseTime(std::string_view text) {
  if (!hasShape(text.substr(0, 10), "9999-99-99")) return std::nullopt;
  const auto date = chrono::year(digitsAt(text, 0, 4)) / digitsAt(text, 5, 2) / digitsAt(text, 8, 2);
  if (!date.ok()) return std::nullopt;
  Time time = chrono::sys_days(date);
  if (text.size() == 10) return time;

  if (!contains("Tt ", text.substr(10, 1)) || !hasShape(text.substr(11, 8), "99:99:99")) return std::nullopt;
  const int hour = digitsAt(text, 11, 2);
  const int minute = digitsAt(text, 14, 2);
  const int second = digitsAt(text, 17, 2);
  if (hour > 23 || minute > 59 || second > 60) return std::nullopt;
  time += 1h * hour + 1min * minute + 1s * second;
  text.remove_prefix(19);
  if (text.starts_with('.')) {
    const size_t end = std::min(text.find_first_not_of("0123456789", 1), text.size());
    time += Duration(digitsAt(std::string(text.substr(1, end - 1)) + "000", 0, 3));
    text.remove_prefix(end);
  }
  if (text == "Z" || text == "z") return time;
  // A plus that was not escaped in a query string arrives as a space.
  if (text.empty() || !contains("+- ", text.substr(0, 1)) || !hasShape(text.substr(1), "99:99")) return std::nullopt;
  const Duration offset = 1h * digitsAt(text, 1, 2) + 1min * digitsAt(text, 4, 2);
  return text[0] == '-' ? time + offset : time - offset;
}

Time parseTimeOrAge(std::string_view text, Time present) {
  if (text == "now") return present;
  if (const auto time = parseTime(text)) return *time;
  if (const auto age = tryDuration(text.substr(text.starts_with('-') ? 1 : 0))) return present - *age;
  refuse("{} is no time: write one with its zone, like 2027-03-01T09:00:00Z, or an age like 90m", quote(text));
}

Duration parseDuration(std::string_view text) {
  if (const auto duration = tryDuration(text)) return *duration;
  refuse("{} is no duration: write a number and a unit (ms, s, m, h, d), like 10s or 1h30m", quote(text));
}

std::string formatDuration(Duration duration) {
  if (duration < 1s) return duration <= 0s ? "0s" : fmt::format("{}ms", duration.count());
  size_t i = 0;
  while (duration < kUnits.at(i).second) ++i;
  const auto [name, unit] = kUnits.at(i);
  const auto [nextName, nextUnit] = kUnits.at(i + 1);
  const auto rest = unit > 1s ? duration % unit / nextUnit : 0;
  return fmt::format("{}{}{}", duration / unit, name, rest == 0 ? "" : fmt::format("{}{}", rest, nextName));
}

}  // namespace allot
