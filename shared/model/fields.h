#pragma once

#include <algorithm>
#include <array>

#include "shared/json/value.h"
#include "shared/model/units.h"

namespace allot {

/// A count that can't be negative.
inline std::optional<int64_t> readCount(const json::Value& value) {
  const auto count = value.integer();
  if (count && *count < 0) value.fail("must be 0 or more");
  return count;
}

template <class U>
std::optional<U> readUnit(const json::Value& value) {
  return unitOf<U>(readCount(value));
}

/// Reads an enum whose values are spelled as in `names`, in the same order. An absent value gives the first.
template <class Enum, size_t N>
Enum readEnum(const json::Value& value, const std::array<std::string_view, N>& names) {
  const auto found = value ? std::ranges::find(names, value.text()) : names.begin();
  if (found == names.end()) value.fail("must be one of " + join({names.begin(), names.end()}, ", "));
  return static_cast<Enum>(found - names.begin());
}

}  // namespace allot
