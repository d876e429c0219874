#pragma once

#include <string>

#include "shared/json/value.h"

namespace allot::cli {

/// The answer of `place` as a pull request's comment, in Markdown. It stays under GitHub's limit of 65,536 characters.
std::string placementComment(const json::Value& answer);

}  // namespace allot::cli
