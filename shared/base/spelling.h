#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace allot {

/// How many letters must be added, removed, replaced or swapped with their neighbour to turn `a` into `b`. Capitals
/// make no difference.
size_t editDistance(std::string_view a, std::string_view b);

/// The one of `names` that `given` most likely misspells. It is empty if none is near.
std::string closestName(std::string_view given, const std::vector<std::string>& names);

/// Refuses `given` unless it is one of `names`. The error suggests the closest, and lists them all.
void requireOneOf(std::string_view given, const std::vector<std::string>& names);

}  // namespace allot
