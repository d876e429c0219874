#include "core/scaling/calendar.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <ctime>
#include <set>

#include "shared/base/error.h"

namespace allot {
namespace {

Time at(std::string_view text) { return parseTime(text).value(); }

/// A field as text, and the values that it stands for, worked out without the parser.
struct Field {
  std::string text;
  std::set<int> values;
};

Field randomField(int least, int most, const std::vector<int>& likely, int openOdds) {
  const auto pick = [](int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); };
  int first = least, last = most, step = 1;
  Field field{"*"};
  if (pick(1, 10) > openOdds) {
    first = likely[pick(0, static_cast<int>(likely.size()) - 1)];
    last = std::min(most, first + pick(0, 2));
    field.text = first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
  } else if (pick(0, 3) == 0) {
    field.text = fmt::format("*/{}", step = pick(2, std::min(most, 20)));
  }
  for (int value = first; value <= last; value += step) field.values.insert(value);
  return field;
}

/// Goes through every second, reading the clock with the C library.
std::vector<time_t> search(const std::vector<Field>& fields, time_t from, time_t until) {
  const auto matches = [&](time_t reading) {
    if (!fields[0].values.contains(static_cast<int>(reading % 60))) return false;
    std::tm it{};
    gmtime_r(&reading, &it);
    const bool date = fields[3].values.contains(it.tm_mday), weekday = fields[5].values.contains(it.tm_wday);
    const bool either = fields[3].text[0] != '*' && fields[5].text[0] != '*';
    return fields[1].values.contains(it.tm_min) && fields[2].values.contains(it.tm_hour) &&
           fields[4].values.contains(it.tm_mon + 1) && (either ? date || weekday : date && weekday);
  };
  std::vector<time_t> times;
  std::tm local{};
  time_t furthest = 0;
  for (time_t second = from - 7200; second < until; ++second) {
    if (second % 60 == 0 || furthest == 0) localtime_r(&second, &local);
    const time_t reading = second + local.tm_gmtoff;
    bool fires = fields[2].text[0] == '*' && matches(reading);
    // A fixed hour fires when the clock first gets to it or past it.
    for (time_t passed = furthest == 0 ? reading : furthest + 1; fields[2].text[0] != '*' && passed <= reading;
         ++passed)
      fires = fires || matches(passed);
    furthest = std::max(furthest, reading);
    if (fires && second >= from) times.push_back(second);
  }
  return times;
}

}  // namespace

class AcrossChanges : public testing::TestWithParam<std::pair<std::string, std::string>> {};

TEST_P(AcrossChanges, NextTimeAgreesWithASearchOfEachSecond) {
  setenv("TZ", GetParam().first.c_str(), 1);
  tzset();
  const Zone zone = findZone(GetParam().first);
  const Time change = at(GetParam().second);
  const std::chrono::year_month_day day(std::chrono::floor<std::chrono::days>(change));
  const auto date = static_cast<int>(static_cast<unsigned>(day.day())),
             month = static_cast<int>(static_cast<unsigned>(day.month()));
  EXPECT_TRUE(rc::check([&] {
    const std::vector<Field> fields{randomField(0, 59, {0, 30, 59}, 0),      randomField(0, 59, {0, 15, 30, 45, 59}, 4),
                                    randomField(0, 23, {0, 1, 2, 3, 23}, 3), randomField(1, 31, {date - 1, date}, 7),
                                    randomField(1, 12, {month}, 7),          randomField(0, 6, {0, 2, 5}, 7)};
    const Cron cron = parseCron(fmt::format("{} {} {} {} {} {}", fields[0].text, fields[1].text, fields[2].text,
                                            fields[3].text, fields[4].text, fields[5].text));
    const Time from = change + 1s * *rc::gen::resize(100, rc::gen::inRange(-4 * 3600, 3600)), until = change + 4h;
    std::vector<time_t> times;
    for (auto time = nextTime(cron, zone, from - 1s, {}); time && time < until; time = nextTime(cron, zone, *time, {}))
      times.push_back(time->time_since_epoch() / 1s);
    RC_ASSERT(times == search(fields, from.time_since_epoch() / 1s, until.time_since_epoch() / 1s));
  }));
}

INSTANTIATE_TEST_SUITE_P(Calendar, AcrossChanges,
                         testing::ValuesIn(std::vector<std::pair<std::string, std::string>>{
                             {"Europe/Berlin", "2027-03-28T01:00:00Z"},
                             {"Europe/Berlin", "2027-10-31T01:00:00Z"},
                             {"America/New_York", "2027-03-14T07:00:00Z"},
                             {"America/New_York", "2027-11-07T06:00:00Z"},
                             {"Australia/Lord_Howe", "2027-04-03T15:00:00Z"},
                             {"Australia/Lord_Howe", "2027-10-02T15:30:00Z"},
                             {"America/Santiago", "2027-04-04T03:00:00Z"},
                             {"America/Santiago", "2027-09-05T04:00:00Z"},
                             {"Europe/Berlin", "2028-02-28T23:00:00Z"},
                             {"Europe/Berlin", "2028-02-29T23:00:00Z"}}));

TEST(Calendar, KnowsEachForm) {
  const std::pair<const char*, const char*> rows[] = {{"0 0 9 29 feb ?", "2028-02-29T09:00:00Z"},
                                                      {"0 0 0 13 * FRI", "2027-01-08T00:00:00Z"},
                                                      {"0 0 0 */13 * 5", "2027-05-14T00:00:00Z"},
                                                      {"0 0 0 ? * 7", "2027-01-03T00:00:00Z"},
                                                      {"0 0 0 * * SAT-SUN", "2027-01-02T00:00:00Z"},
                                                      {"05 10/20 * * * *", "2027-01-01T00:10:05Z"},
                                                      {"@daily", "2027-01-02T00:00:00Z"},
                                                      {"@every 90s", "2027-01-01T00:01:30Z"},
                                                      {"@date 2029-03-01 09:00:00", "2029-03-01T09:00:00Z"}};
  const Time start = at("2027-01-01");
  for (const auto& [text, expected] : rows)
    EXPECT_EQ(nextTime(parseCron(text), findZone(""), start, start), at(expected)) << text;
  EXPECT_FALSE(nextTime(parseCron("@date 2020-03-01 09:00:00"), findZone(""), start, start));
}

}  // namespace allot
