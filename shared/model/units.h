#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "shared/base/small_optional.h"

namespace allot {

/// A whole number of one unit. Sums saturate, so that an absurd spec can't wrap a total round.
template <class Tag>
struct Unit {
  int64_t value = 0;

  constexpr Unit() = default;
  constexpr explicit Unit(int64_t count) : value(count) {}

  constexpr bool operator==(const Unit&) const = default;
  constexpr std::strong_ordering operator<=>(const Unit& other) const { return value <=> other.value; }
  constexpr Unit& operator+=(Unit other) {
    using Range = std::numeric_limits<int64_t>;
    if (__builtin_add_overflow(value, other.value, &value)) value = other.value > 0 ? Range::max() : Range::min();
    return *this;
  }
  friend constexpr Unit operator+(Unit a, Unit b) { return a += b; }
  friend constexpr Unit operator-(Unit a, Unit b) { return a += Unit(-b.value); }
  friend constexpr double operator/(Unit a, Unit b) {
    return static_cast<double>(a.value) / static_cast<double>(b.value);
  }
};

using Millicores = Unit<struct MillicoresTag>;
using Bytes = Unit<struct BytesTag>;
/// An amount of any resource, in that resource's unit: millicores, bytes, devices or pods.
using Amount = Unit<struct AmountTag>;

template <class Tag>
constexpr Amount amountOf(Unit<Tag> unit) {
  return Amount(unit.value);
}
template <class Tag>
constexpr std::optional<Amount> amountOf(std::optional<Unit<Tag>> unit) {
  return unit ? std::optional(Amount(unit->value)) : std::nullopt;
}
template <class Tag>
constexpr std::optional<Amount> amountOf(SmallOptional<Unit<Tag>> unit) {
  return amountOf(unit.get());
}

template <class U>
constexpr std::optional<U> unitOf(std::optional<int64_t> count) {
  return count ? std::optional(U(*count)) : std::nullopt;
}

/// Adds `part` if it is known. The total stays unknown until a known part has been added.
template <class U>
constexpr void addKnown(std::optional<U>& total, std::optional<U> part) {
  if (part) total = total.value_or(U()) + *part;
}
template <class U>
constexpr void addKnown(SmallOptional<U>& total, SmallOptional<U> part) {
  if (part) total = total.value_or(U()) + *part;
}

template <class Writer, class Tag>
void write(Writer& out, Unit<Tag> unit) {
  out.value(unit.value);
}

constexpr std::string_view kCpu = "cpu";
constexpr std::string_view kMemory = "memory";
constexpr std::string_view kPods = "pods";

/// For people, so rounded: "250m", "1.5", "96Mi", "1.2Gi".
std::string display(Millicores cpu);
std::string display(Bytes bytes);
std::string display(std::string_view resource, Amount amount);
/// "35%".
std::string percent(double ratio);
/// 0.2 for "20%". Throws unless it is at least 0 and below 100%.
double parsePercentage(const std::string& text);

}  // namespace allot
