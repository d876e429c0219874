#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "shared/base/error.h"

namespace allot::fuzz {

/// Each target defines it. A crash, a sanitizer's report, a hang and an exception that escapes are all findings.
void run(std::string_view input);

/// Ends the run with a finding unless `property` holds.
inline void require(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "Broken: %s\n", property);
  std::abort();
}

/// What `parse` returns, or nothing where it refuses its input the proper way.
template <class Parse>
auto unlessRefused(Parse&& parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const Error& error) {
    require(error.fault() == Fault::BadInput, "a refusal blames the input");
    return std::nullopt;
  }
}

}  // namespace allot::fuzz
