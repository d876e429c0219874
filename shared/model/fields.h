#pragma once

#include <algorithm>
#include <array>

#include "shared/base/error.h"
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

/// A field has a value that is not among those known. A newer Kubernetes may have added it.
struct UnknownValue : Error {
  explicit UnknownValue(const Error& error) : Error(error) {}
};

[[noreturn]] inline void failUnknownValue(const json::Value& value, const std::vector<std::string>& known) {
  try {
    value.fail("must be one of " + join(known, ", "));
  } catch (const Error& error) {
    throw UnknownValue(error);
  }
}

/// Reads an enum whose values are spelled as in `names`, in the same order. An absent value gives the first.
template <class Enum, size_t N>
Enum readEnum(const json::Value& value, const std::array<std::string_view, N>& names) {
  const auto found = value ? std::ranges::find(names, value.text()) : names.begin();
  if (found == names.end()) failUnknownValue(value, {names.begin(), names.end()});
  return static_cast<Enum>(found - names.begin());
}

}  // namespace allot
