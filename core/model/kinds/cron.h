#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <string_view>

#include "shared/base/time.h"

namespace allot {

/// A six-field schedule, or one of the forms with '@'.
struct Cron {
  std::string text;
  std::bitset<64> seconds, minutes, hours, days, months, weekdays;  ///< Sunday is 0.
  bool eitherDay = false;  ///< Both day fields name days, so one of them matching is enough.
  bool fixedHour = false;  ///< It goes by the wall clock, and so fires once on the days when that changes.
  std::optional<int64_t> year;
  std::optional<Duration> every;  ///< In place of all the above.
};

/// These throw with the field, its value and its range.
Cron parseCron(std::string_view text);
/// An entry of `excludeDates`.
Cron parseExcludedDays(std::string_view text);

}  // namespace allot
