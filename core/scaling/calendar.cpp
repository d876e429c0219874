#include "core/scaling/calendar.h"

#include "shared/base/error.h"

namespace allot {
namespace {

using Civil = cctz::civil_second;
using Second = std::chrono::sys_seconds;

/// 29 February falls on each day of the week within forty years.
constexpr int kYearsAhead = 41;

bool matchesDay(const Cron& cron, cctz::civil_day day) {
  const bool byDate = cron.days[day.day()],
             byWeekday = cron.weekdays[(static_cast<size_t>(cctz::get_weekday(day)) + 1) % 7];
  return cron.months[day.month()] && (cron.eitherDay ? byDate || byWeekday : byDate && byWeekday);
}

/// The first reading of a wall clock, from `at` on, that matches.
std::optional<Civil> nextReading(const Cron& cron, Civil at) {
  if (cron.year && at.year() < *cron.year) at = Civil(*cron.year);
  for (const auto lastYear = cron.year.value_or(at.year() + kYearsAhead); at.year() <= lastYear;) {
    if (!cron.months[at.month()]) {
      at = cctz::civil_month(at) + 1;
    } else if (!matchesDay(cron, cctz::civil_day(at))) {
      at = cctz::civil_day(at) + 1;
    } else if (!cron.hours[at.hour()]) {
      at = cctz::civil_hour(at) + 1;
    } else if (!cron.minutes[at.minute()]) {
      at = cctz::civil_minute(at) + 1;
    } else if (!cron.seconds[at.second()]) {
      ++at;
    } else {
      return at;
    }
  }
  return std::nullopt;
}

std::optional<Time> nextByWallClock(const Cron& cron, const Zone& zone, Second after) {
  for (auto reading = nextReading(cron, cctz::convert(after, zone) + 1); reading;
       reading = nextReading(cron, *reading + 1)) {
    const auto found = zone.lookup(*reading);
    const Second time = found.kind == Zone::civil_lookup::SKIPPED ? found.trans : found.pre;
    if (time > after) return time;
  }
  return std::nullopt;
}

std::optional<Time> nextByRealTime(const Cron& cron, const Zone& zone, Second after) {
  for (Second from = after + 1s;;) {
    const Civil start = cctz::convert(from, zone);
    const auto reading = nextReading(cron, start);
    if (!reading) return std::nullopt;
    const Second time = from + std::chrono::seconds(*reading - start);
    Zone::civil_transition change;
    if (!zone.next_transition(from, &change) || zone.lookup(change.to).trans > time) return time;
    from = zone.lookup(change.to).trans;
  }
}

}  // namespace

Zone findZone(const std::string& name) {
  Zone zone = cctz::utc_time_zone();
  // cctz would take a path, or this host's own zone, for a name.
  const bool isName = !name.starts_with('/') && !contains(name, ".") && !contains(name, ":") && name != "localtime";
  if (!name.empty() && (!isName || !cctz::load_time_zone(name, &zone)))
    refuse("{} is not a time zone: give an IANA name, like Europe/Berlin", quote(name));
  return zone;
}

std::optional<Time> nextTime(const Cron& cron, const Zone& zone, Time after, Time anchor) {
  if (cron.every) {
    const Time start = floorTo(anchor, 1s);
    return start + *cron.every * (after < start ? 1 : (after - start) / *cron.every + 1);
  }
  const Second second = std::chrono::floor<std::chrono::seconds>(after);
  return cron.fixedHour ? nextByWallClock(cron, zone, second) : nextByRealTime(cron, zone, second);
}

const Cron* excludedBy(const std::vector<Cron>& excluded, const Zone& zone, Time time) {
  for (const Cron& cron : excluded) {
    if (matchesDay(cron, cctz::civil_day(cctz::convert(time, zone)))) return &cron;
  }
  return nullptr;
}

std::string formatLocal(Time time, const Zone& zone) { return cctz::format("%Y-%m-%d %H:%M:%S %Z", time, zone); }

}  // namespace allot
