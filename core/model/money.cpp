#include "core/model/money.h"

#include <fmt/format.h>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace allot {

Money Money::scaled(__int128 part, __int128 whole) const {
  __int128 product = 0;
  // Only absurd amounts get here, and they lose digits that are far below the result's last.
  while (__builtin_mul_overflow(billionths, part, &product)) {
    part /= 2;
    whole = (whole + 1) / 2;
  }
  return {product / whole};
}

Money parsePrice(std::string_view text) {
  constexpr int64_t kPlaces = 9;
  constexpr int64_t kMaxDigits = 18;
  const size_t exponentAt = text.find_first_of("eE");
  std::string digits(text.substr(0, exponentAt));
  std::string_view exponentText = exponentAt == std::string_view::npos ? "0" : text.substr(exponentAt + 1);
  if (exponentText.starts_with('+')) exponentText.remove_prefix(1);
  const std::optional<int64_t> exponent = parseInteger(exponentText);
  int64_t places = 0;
  if (const size_t point = digits.find('.'); point != std::string::npos) {
    places = static_cast<int64_t>(digits.size() - point - 1);
    digits.erase(point, 1);
  }
  const bool isNumber = !digits.empty() && digits.find_first_not_of("0123456789") == std::string::npos;
  if (!isNumber || !exponent || *exponent < -1000 || *exponent > 1000)
    refuse("{} must be a decimal number of 0 or more, like \"0.19\"", quote(text));

  int64_t zerosToAdd = kPlaces - places + *exponent;
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.empty()) return {};
  for (; digits.ends_with('0'); ++zerosToAdd) digits.pop_back();
  if (zerosToAdd < 0) refuse("{} has more than nine decimal places", quote(text));
  if (std::ssize(digits) + zerosToAdd > kMaxDigits) refuse("{} must be less than a billion", quote(text));
  return {parseInteger(digits + std::string(zerosToAdd, '0')).value_or(0)};
}

std::string formatMoney(Money money) {
  const __int128 size = money.billionths < 0 ? -money.billionths : money.billionths;
  std::string text = fmt::format("{}{}.{:09}", money.billionths < 0 ? "-" : "", size / Money::kOne,
                                 static_cast<int64_t>(size % Money::kOne));
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

}  // namespace allot
