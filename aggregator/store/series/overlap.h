#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

// Finds the intervals that overlap a range of time, at a cost that doesn't grow with the history around that range.
//
// The magnitude of an interval is the number of digits of its length in milliseconds, but at least 6 and at most 12.
// An interval of magnitude 6 is shorter than 17 minutes, so if it overlaps the range, it ends less than 17 minutes
// after the range does. An index on the magnitude and the end thus gives one short run of rows for each magnitude.
namespace allot::history {

/// Goes first in a FROM clause. Its rows are a magnitude, and a length that no interval of that magnitude reaches.
constexpr std::string_view kMagnitudes =
    "(VALUES (6, 1e6), (7, 1e7), (8, 1e8), (9, 1e9), (10, 1e10), (11, 1e11), (12, 1e19)) AS magnitudes";
constexpr int kShortestMagnitude = 6, kOpenMagnitude = 12;

struct IntervalColumns {
  std::string_view since = "since", until = "until";
};

/// SQLite uses an index on an expression only for that very expression, so schema.h has the same text.
inline std::string magnitudeOf(IntervalColumns columns = {}) {
  return fmt::format("min(max(length({} - {}), 6), 12)", columns.until, columns.since);
}

/// The condition that an interval ends at or after the parameter `from`, and begins before the parameter `until`.
inline std::string overlaps(std::string_view from, std::string_view until, IntervalColumns columns = {}) {
  return fmt::format("{0} = magnitudes.column1 AND {2} >= {3} AND {2} < {4} + magnitudes.column2 AND {1} < {4}",
                     magnitudeOf(columns), columns.since, columns.until, from, until);
}

}  // namespace allot::history
