#include "core/scaling/calendar.h"

#include "shared/base/error.h"

namespace allot {
namespace {

using Civil = cctz::civil_second;
using Second = std::chrono::sys_seconds;

/// 29 February falls on each day of the week within forty years.
constexpr int kYearsAhead = 41;

bool matchesDay(const Cron& cron, cctz::civil_day day) {
  const size_t weekday = (static_cast<size_t>(cctz::get_weekday(day)) + 1) % 7;  // cctz starts the week on Monday.
  const bool byDate = cron.days[day.day()];
  const bool byWeekday = cron.weekdays[weekday];
  return cron.months[day.month()] && (cron.eitherDay ? byDate || byWeekday : byDate && byWeekday);
}

/// The first wall-clock time that matches, from `at` on. This knows nothing of zones.
std::optional<Civil> nextCivilTime(const Cron& cron, Civil at) {
  if (cron.year && at.year() < *cron.year) at = Civil(*cron.year);
  const auto lastYear = cron.year.value_or(at.year() + kYearsAhead);
  while (at.year() <= lastYear) {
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

/// For a job at a fixed hour. A time that the clocks skip becomes the end of the gap, and a time that they repeat
/// counts only the first time round.
std::optional<Time> nextByWallClock(const Cron& cron, const Zone& zone, Second after) {
  for (auto civil = nextCivilTime(cron, cctz::convert(after, zone) + 1); civil;
       civil = nextCivilTime(cron, *civil + 1)) {
    const auto found = zone.lookup(*civil);
    const Second time = found.kind == Zone::civil_lookup::SKIPPED ? found.trans : found.pre;
    if (time > after) return time;
  }
  return std::nullopt;
}

/// For a job that fires in every hour. It fires whenever the clocks show one of its times, so it also fires in an hour
/// that they repeat. The search goes through one span of constant UTC offset after another.
std::optional<Time> nextByRealTime(const Cron& cron, const Zone& zone, Second after) {
  Second from = after + 1s;
  while (true) {
    const Civil start = cctz::convert(from, zone);
    const std::optional<Civil> civil = nextCivilTime(cron, start);
    if (!civil) return std::nullopt;
    const Second time = from + std::chrono::seconds(*civil - start);
    Zone::civil_transition transition;
    if (!zone.next_transition(from, &transition)) return time;
    const Second clocksChange = zone.lookup(transition.to).trans;
    if (time < clocksChange) return time;
    from = clocksChange;
  }
}

Time nextInterval(Duration interval, Time start, Time after) {
  const int64_t passed = after < start ? 0 : (after - start) / interval;
  return start + interval * (passed + 1);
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

std::optional<Time> nextTime(const Cron& cron, const Zone& zone, Time after, Time intervalStart) {
  if (cron.every) return nextInterval(*cron.every, floorTo(intervalStart, 1s), after);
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
