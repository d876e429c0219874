#pragma once

#include <string>
#include <string_view>

#include "shared/model/units.h"

namespace allot {

/// A Kubernetes quantity, exact to a thousandth: the API server rounds each resource up to that.
class Quantity {
 public:
  constexpr Quantity() = default;
  /// Throws on bad syntax, on a negative number, and above 2^63 - 1.
  static Quantity parse(std::string_view text);

  /// Rounded up to the unit of `resource`.
  Amount amount(std::string_view resource) const;
  bool isZero() const { return thousandths_ == 0; }
  bool isWhole() const { return thousandths_ % 1000 == 0; }

  Quantity& operator+=(Quantity other) {
    thousandths_ += other.thousandths_;
    return *this;
  }
  bool operator==(const Quantity&) const = default;
  bool operator<(const Quantity& other) const { return thousandths_ < other.thousandths_; }

 private:
  __int128 thousandths_ = 0;
};

/// A whole amount as an exact quantity: "800Gi", "1500".
std::string formatQuantity(Amount amount);

}  // namespace allot
