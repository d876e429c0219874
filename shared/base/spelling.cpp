#include "shared/base/spelling.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace allot {
namespace {

/// The name that `given` is a part of, as "throttling" is of "cpu-throttling".
std::string nameContaining(std::string_view given, const std::vector<std::string>& names) {
  constexpr size_t kMinPartLength = 3;
  if (given.size() < kMinPartLength) return "";
  const std::string part = lowercase(given);
  const auto found = std::ranges::find_if(names, [&](const std::string& it) { return contains(lowercase(it), part); });
  return found == names.end() ? "" : *found;
}

}  // namespace

size_t editDistance(std::string_view a, std::string_view b) {
  const std::string from = lowercase(a);
  const std::string to = lowercase(b);
  // A row has the distances from one prefix of `from` to each prefix of `to`.
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> previous = row;
  std::vector<size_t> beforePrevious = row;
  for (size_t i = 1; i <= from.size(); ++i) {
    std::swap(beforePrevious, previous);
    std::swap(previous, row);
    row[0] = i;
    for (size_t j = 1; j <= to.size(); ++j) {
      const size_t replaced = previous[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      row[j] = std::min({replaced, previous[j] + 1, row[j - 1] + 1});
      const bool swapped = i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1];
      if (swapped) row[j] = std::min(row[j], beforePrevious[j - 2] + 1);
    }
  }
  return row.back();
}

std::string closestName(std::string_view given, const std::vector<std::string>& names) {
  std::string closest;
  size_t best = std::numeric_limits<size_t>::max();
  for (const std::string& name : names) {
    const size_t allowed = std::max<size_t>(1, name.size() / 3);
    if (given.size() > name.size() + allowed) continue;
    const size_t distance = editDistance(given, name);
    if (distance > allowed || distance >= best) continue;
    best = distance;
    closest = name;
  }
  return closest.empty() ? nameContaining(given, names) : closest;
}

void requireOneOf(std::string_view given, const std::vector<std::string>& names) {
  if (std::ranges::find(names, given) != names.end()) return;
  const std::string closest = closestName(given, names);
  refuse("{} must be one of {}{}", quote(given), join(names, ", "),
         closest.empty() ? "" : fmt::format("; did you mean \"{}\"?", closest));
}

}  // namespace allot
