#pragma once

#include <cstdint>
#include <string_view>

namespace allot::history {

/// FNV-1a. Unlike std::hash it is the same in every build, and so can be stored.
constexpr int64_t digestOf(std::string_view text) {
  uint64_t digest = 0xcbf29ce484222325;
  for (const char byte : text) digest = (digest ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return static_cast<int64_t>(digest);
}

}  // namespace allot::history
