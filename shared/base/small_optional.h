#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <optional>

namespace allot {

/// A `std::optional` of an eight-byte number, in eight bytes. One pattern of bits stands for no value. As a double it
/// is -0, which is kept as 0. As a whole number it is the lowest, which is kept as the next one.
template <class T>
class SmallOptional {
 public:
  constexpr SmallOptional() = default;
  constexpr SmallOptional(std::nullopt_t /*none*/) {}
  constexpr SmallOptional(T value) : value_(value) {
    if (!has_value()) value_ = std::is_floating_point_v<T> ? T() : std::bit_cast<T>(kNone + 1);
  }
  constexpr SmallOptional(std::optional<T> value) : SmallOptional(value ? SmallOptional(*value) : SmallOptional()) {}

  // NOLINTBEGIN(readability-identifier-naming)
  constexpr bool has_value() const { return std::bit_cast<int64_t>(value_) != kNone; }
  constexpr T value_or(T other) const { return has_value() ? value_ : other; }
  // NOLINTEND(readability-identifier-naming)
  constexpr explicit operator bool() const { return has_value(); }
  constexpr const T& operator*() const { return value_; }
  constexpr const T* operator->() const { return &value_; }
  constexpr void reset() { *this = {}; }

  constexpr std::optional<T> get() const { return has_value() ? std::optional(value_) : std::nullopt; }
  constexpr operator std::optional<T>() const { return get(); }

 private:
  static constexpr int64_t kNone = std::numeric_limits<int64_t>::min();

  T value_ = std::bit_cast<T>(kNone);
};

template <class Writer, class T>
void write(Writer& out, SmallOptional<T> number) {
  out.value(number.get());
}

}  // namespace allot
