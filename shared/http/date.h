#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "shared/base/time.h"

namespace allot::http {

/// Reads a header's date, such as "Sun, 06 Nov 1994 08:49:37 GMT".
std::optional<Time> parseDate(std::string_view text);
std::string formatDate(Time time);

}  // namespace allot::http
