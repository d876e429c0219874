#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// A varint has seven bits of its number in each byte, the lowest first. The top bit says that another byte follows.
namespace allot::history {

inline void putVarint(std::string& bytes, uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  bytes += static_cast<char>(number);
}

/// Takes one off the front of `bytes`. Empty where they don't begin with a whole one.
inline std::optional<uint64_t> takeVarint(std::string_view& bytes) {
  uint64_t number = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    number |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return number;
  }
  return std::nullopt;
}

/// Turns a number that is near zero, on either side, into a small one.
inline uint64_t zigzag(int64_t number) {
  return static_cast<uint64_t>(number) << 1 ^ static_cast<uint64_t>(number >> 63);
}
inline int64_t unzigzag(uint64_t number) { return static_cast<int64_t>(number >> 1 ^ -(number & 1)); }

}  // namespace allot::history
