#pragma once

#include <compare>
#include <string>
#include <string_view>

namespace allot {

/// An exact decimal amount with nine places. It names no currency.
struct Money {
  static constexpr __int128 kOne = 1'000'000'000;

  __int128 billionths = 0;

  bool operator==(const Money&) const = default;
  std::strong_ordering operator<=>(const Money& other) const { return billionths <=> other.billionths; }
  Money& operator+=(Money other) {
    billionths += other.billionths;
    return *this;
  }
  Money& operator-=(Money other) { return *this += Money{-other.billionths}; }
  friend Money operator+(Money a, Money b) { return a += b; }
  friend Money operator-(Money a, Money b) { return a -= b; }

  /// This times `part`, divided by `whole`, and rounded toward zero. `whole` must be positive.
  Money scaled(__int128 part, __int128 whole) const;
  /// For ratios and for ranking, never for a sum.
  double approximately() const { return static_cast<double>(billionths) / kOne; }
};

/// A price such as "0.031" or "3.1e-2". Throws on anything else, below 0, above a billion, and past nine places.
Money parsePrice(std::string_view text);
/// Exactly, and with no trailing zero: "0.031", "-2".
std::string formatMoney(Money money);

template <class Writer>
void write(Writer& out, Money money) {
  out.value(formatMoney(money));
}

}  // namespace allot
