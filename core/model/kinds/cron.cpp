#include "core/model/kinds/cron.h"

#include <algorithm>
#include <array>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace allot {
namespace {

struct Field {
  std::string_view name;
  int64_t min, max;
  std::string_view names;  ///< Of the values from `min` on.
  std::bitset<64> Cron::*values;
};

constexpr std::array<Field, 6> kFields{
    {{"second", 0, 59, "", &Cron::seconds},
     {"minute", 0, 59, "", &Cron::minutes},
     {"hour", 0, 23, "", &Cron::hours},
     {"day of month", 1, 31, "", &Cron::days},
     {"month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec", &Cron::months},
     {"day of week", 0, 7, "sun mon tue wed thu fri sat", &Cron::weekdays}}};

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kShorthands{{{"@yearly", "0 0 0 1 1 *"},
                                                                                    {"@annually", "0 0 0 1 1 *"},
                                                                                    {"@monthly", "0 0 0 1 * *"},
                                                                                    {"@weekly", "0 0 0 * * 0"},
                                                                                    {"@daily", "0 0 0 * * *"},
                                                                                    {"@midnight", "0 0 0 * * *"},
                                                                                    {"@hourly", "0 0 * * * *"}}};

int64_t parseValue(const Field& field, std::string_view text) {
  const auto names = split(field.names, ' ');
  if (const auto found = std::ranges::find(names, lowercase(text)); found != names.end())
    return field.min + (found - names.begin());
  const auto value = parseInteger(text);
  if (!value || *value < field.min || *value > field.max) {
    refuse("{} {} must be from {} to {}{}", field.name, quote(text), field.min, field.max,
           names.empty() ? "" : fmt::format(", or {} to {}", names.front(), names.back()));
  }
  return *value;
}

void addRange(const Field& field, std::string_view text, std::bitset<64>& values) {
  const size_t slash = text.find('/');
  const std::string_view range = text.substr(0, slash);
  const auto step = slash == std::string_view::npos ? 1 : parseInteger(text.substr(slash + 1));
  if (!step || *step < 1 || *step > field.max + 1)
    refuse("{} {} needs a step from 1 to {}", field.name, quote(text), field.max + 1);
  const bool isWeekday = field.values == &Cron::weekdays;
  int64_t first = field.min, last = isWeekday ? 6 : field.max;
  if (range != "*" && !(range == "?" && (isWeekday || field.values == &Cron::days))) {
    const size_t dash = range.find('-', 1);
    first = parseValue(field, range.substr(0, dash));
    last = dash != std::string_view::npos    ? parseValue(field, range.substr(dash + 1))
           : slash == std::string_view::npos ? first
                                             : std::max(first, last);
    if (isWeekday && last == 0 && first > 0) last = 7;  // FRI-SUN
    if (last < first)
      refuse("{} {} runs backward: write it as two ranges, within {} to {}", field.name, quote(text), field.min,
             field.max);
  }
  for (int64_t value = first; value <= last; value += *step) values.set(isWeekday ? value % 7 : value);
}

bool hasADay(const Cron& cron) {
  for (unsigned month = 1; month <= 12; ++month) {
    for (unsigned day = 1; day <= 31; ++day) {
      if (cron.months[month] && cron.days[day] && (std::chrono::month(month) / std::chrono::day(day)).ok()) return true;
    }
  }
  return cron.eitherDay;
}

Cron parseFields(const std::vector<std::string_view>& parts, std::string_view text) {
  if (parts.size() == 5)
    refuse(
        "{0} has five fields, which is ambiguous: write \"0 {1}\" if it starts with minutes, or \"{1} *\" if with "
        "seconds",
        quote(text), text);
  if (parts.size() != kFields.size())
    refuse("{} must have six fields: second, minute, hour, day of month, month, day of week", quote(text));
  Cron cron;
  for (size_t i = 0; i < kFields.size(); ++i) {
    const Field& field = kFields.at(i);
    if (parts[i].starts_with(',') || parts[i].ends_with(',') || contains(parts[i], ",,"))
      refuse("{} {} has an empty entry", field.name, quote(parts[i]));
    for (const auto range : split(parts[i], ',')) addRange(field, range, cron.*field.values);
  }
  const auto isOpen = [](std::string_view part) { return part.starts_with('*') || part.starts_with('?'); };
  cron.eitherDay = !isOpen(parts[3]) && !isOpen(parts[5]);
  cron.fixedHour = !isOpen(parts[2]) && cron.hours.count() < 24;
  if (!hasADay(cron)) refuse("{} never comes: month {} has no day {}", quote(text), parts[4], parts[3]);
  return cron;
}

Cron parseDate(const std::vector<std::string_view>& parts, std::string_view text) {
  const auto time = parts.size() == 3 ? parseTime(fmt::format("{}T{}Z", parts[1], parts[2])) : std::nullopt;
  if (!time || parts[2].size() != 8)
    refuse("{} must be a date that exists and a time, like @date 2027-03-01 09:00:00", quote(text));
  const auto date = split(parts[1], '-'), clock = split(parts[2], ':');
  Cron cron = parseFields({clock.at(2), clock.at(1), clock.at(0), date.at(2), date.at(1), "*"}, text);
  cron.year = parseInteger(date[0]);
  return cron;
}

Cron parseForm(const std::vector<std::string_view>& parts, std::string_view text) {
  if (parts.empty() || !parts[0].starts_with('@')) return parseFields(parts, text);
  if (parts[0] == "@date") return parseDate(parts, text);
  if (parts[0] == "@every" && parts.size() == 2) {
    const Duration every = parseDuration(parts[1]);
    if (every < 1s || every % 1s != 0s) refuse("{} must be whole seconds, at least 1s", quote(text));
    return {.every = every};
  }
  for (const auto& [name, fields] : kShorthands) {
    if (parts[0] == name && parts.size() == 1) return parseFields(split(fields, ' '), text);
  }
  refuse("{} must be @hourly, @daily, @weekly, @monthly, @yearly, @every 90s or @date 2027-03-01 09:00:00",
         quote(text));
}

}  // namespace

Cron parseCron(std::string_view text) {
  std::string spaced(trim(text));
  std::ranges::replace(spaced, '\t', ' ');
  Cron cron = parseForm(split(spaced, ' '), spaced);
  cron.text = std::move(spaced);
  return cron;
}

Cron parseExcludedDays(std::string_view text) {
  Cron cron = parseCron(text);
  if (cron.seconds.count() + cron.minutes.count() + cron.hours.count() != 144) {
    refuse("{} must begin \"* * *\" and name whole days, like \"* * * 15 11 *\"", quote(text));
  }
  return cron;
}

}  // namespace allot
