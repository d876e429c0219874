#include "shared/model/quantity.h"

#include <algorithm>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace allot {
namespace {

constexpr int64_t kMaxAmount = std::numeric_limits<int64_t>::max();
constexpr std::string_view kBinaryPrefixes = "KMGTPE";
constexpr size_t kMaxQuantityLength = 128;

struct Scale {
  int64_t powerOfTen = 0;
  size_t powerOf1024 = 0;
};

std::optional<Scale> scaleOf(std::string_view suffix) {
  if (suffix.empty()) return Scale{};
  if (suffix.size() == 1) {
    // Each prefix is a thousand times the one before it. The space stands for no prefix.
    const size_t step = std::string_view("num kMGTPE").find(suffix[0]);
    if (step == std::string_view::npos || suffix == " ") return std::nullopt;
    return Scale{.powerOfTen = 3 * (static_cast<int64_t>(step) - 3)};
  }
  if (const size_t step = kBinaryPrefixes.find(suffix[0]); suffix.substr(1) == "i" && step != std::string_view::npos) {
    return Scale{.powerOf1024 = step + 1};
  }
  if (suffix[0] != 'e' && suffix[0] != 'E') return std::nullopt;
  const auto exponent = parseInteger(suffix.substr(suffix[1] == '+' && !contains(suffix, "-") ? 2 : 1));
  if (!exponent) return std::nullopt;
  return Scale{.powerOfTen = std::clamp<int64_t>(*exponent, -1000, 1000)};
}

/// Works on decimal digits, so that no precision is lost.
void multiplyBy1024(std::string& digits) {
  int carry = 0;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    carry += (*digit - '0') * 1024;
    *digit = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  if (carry > 0) digits.insert(0, std::to_string(carry));
}

}  // namespace

Quantity Quantity::parse(std::string_view text) {
  std::string_view rest = trim(text);
  const bool negative = rest.starts_with('-');
  if (negative || rest.starts_with('+')) rest.remove_prefix(1);
  const std::string_view number = rest.substr(0, rest.find_first_not_of("0123456789."));
  std::string digits(number);
  const auto scale = scaleOf(rest.substr(number.size()));
  if (std::erase(digits, '.') > 1 || digits.empty() || !scale || text.size() > kMaxQuantityLength) {
    refuse(
        "{} is not a quantity: write a number with an optional suffix (m, k, M, G, T, Ki, Mi, Gi, Ti), "
        "like 250m or 1.5Gi",
        quote(text));
  }

  for (size_t i = 0; i < scale->powerOf1024; ++i) multiplyBy1024(digits);
  const size_t point = number.find('.');
  const auto decimals = static_cast<int64_t>(point == std::string_view::npos ? 0 : number.size() - point - 1);
  // How many of the digits stand before the point, once the number is written in thousandths.
  const int64_t wholeDigits = std::ssize(digits) + scale->powerOfTen - decimals + 3;

  Quantity quantity;
  const auto checkSize = [&] {
    if (quantity.thousandths_ > __int128{kMaxAmount} * 1000)
      refuse("{} is too large: the most is 2^63 - 1", quote(text));
  };
  for (int64_t i = 0; i < wholeDigits; ++i) {
    quantity.thousandths_ = quantity.thousandths_ * 10 + (i < std::ssize(digits) ? digits[i] - '0' : 0);
    checkSize();
  }
  const bool roundsUp = digits.find_first_not_of('0', std::max<int64_t>(wholeDigits, 0)) != std::string::npos;
  if (roundsUp) ++quantity.thousandths_;
  checkSize();
  if (negative && !quantity.isZero()) refuse("{} is negative: a resource must be 0 or more", quote(text));
  return quantity;
}

Amount Quantity::amount(std::string_view resource) const {
  const __int128 count = resource == kCpu ? thousandths_ : (thousandths_ + 999) / 1000;
  return Amount(static_cast<int64_t>(std::min<__int128>(count, kMaxAmount)));
}

std::string formatQuantity(Amount amount) {
  size_t steps = 0;
  for (; amount.value != 0 && amount.value % 1024 == 0; ++steps) amount.value /= 1024;
  return steps == 0 ? std::to_string(amount.value) : fmt::format("{}{}i", amount.value, kBinaryPrefixes[steps - 1]);
}

}  // namespace allot
