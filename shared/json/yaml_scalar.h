#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace allot::json {

/// The JSON for an unquoted YAML scalar that Kubernetes reads as null, a boolean or a number. Empty for a string.
std::optional<std::string> resolvePlainScalar(std::string_view text);

}  // namespace allot::json
