#include "cli/prices/price_cells.h"

#include <algorithm>
#include <array>

#include "shared/base/error.h"

namespace allot::cli {
namespace {

constexpr std::string_view kDigits = "0123456789";

/// The single bytes are those of Windows' code page. A code comes before a sign, since "$" may stand for any dollar.
constexpr std::array<std::pair<std::string_view, std::string_view>, 18> kCurrencies{{{"usd", "USD"},
                                                                                     {"eur", "EUR"},
                                                                                     {"gbp", "GBP"},
                                                                                     {"chf", "CHF"},
                                                                                     {"jpy", "JPY"},
                                                                                     {"cny", "CNY"},
                                                                                     {"inr", "INR"},
                                                                                     {"cad", "CAD"},
                                                                                     {"aud", "AUD"},
                                                                                     {"brl", "BRL"},
                                                                                     {"us$", "USD"},
                                                                                     {"$", "USD"},
                                                                                     {"€", "EUR"},
                                                                                     {"£", "GBP"},
                                                                                     {"₹", "INR"},
                                                                                     {"¥", ""},
                                                                                     {"\x80", "EUR"},
                                                                                     {"\xA3", "GBP"}}};
constexpr std::array<std::string_view, 11> kWordsForHourly{"per hour",     "hourly", "/hour", "/hr", "/h", "\xC2\xA0",
                                                           "\xE2\x80\xAF", "\xA0",   " ",     "'",   "’"};
constexpr std::array<std::string_view, 7> kWordsForNoPrice{"", "-", "n/a", "na", "#n/a", "unavailable", "notavailable"};

void eraseAll(std::string& text, std::string_view part) {
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part)) text.erase(at, part.size());
}

/// 0 where the number alone doesn't show it.
char markShownBy(std::string_view number) {
  const size_t last = number.find_last_of(".,");
  if (last == std::string_view::npos) return 0;
  const char other = number[last] == '.' ? ',' : '.';
  if (number.find(number[last]) != last) return other;
  const bool mayBeThousands = number.size() - last == 4 && last >= 1 && last <= 3 && !number.starts_with('0') &&
                              number.find_first_not_of(kDigits, last + 1) == std::string_view::npos;
  return mayBeThousands && !contains(number, {&other, 1}) ? '\0' : number[last];
}

}  // namespace

std::string currencyIn(std::string_view text) {
  const std::string lower = lowercase(text);
  for (const auto& [sign, code] : kCurrencies) {
    if (sign.size() > 1 ? contains(lower, sign) : contains(lower, sign) && !contains(lower, "\xE2\x80"))
      return std::string(code);
  }
  return "";
}

PriceCell readPriceCell(std::string_view cell) {
  PriceCell read{lowercase(cell), currencyIn(cell)};
  for (const std::string_view word : kWordsForHourly) eraseAll(read.number, word);
  for (const auto& currency : kCurrencies) eraseAll(read.number, currency.first);
  if (std::ranges::count(kWordsForNoPrice, read.number) > 0) return {};
  if (read.number.find_first_not_of("0123456789.,e+-") != std::string::npos)
    refuse("{} is not a price for an hour", quote(cell));
  return read;
}

void DecimalMark::learnFrom(std::string_view number) {
  const char shown = markShownBy(number);
  if (shown != 0 && mark_ != 0 && shown != mark_)
    refuse("{} has another decimal mark than the rows above it", quote(number));
  if (shown != 0) mark_ = shown;
}

Money DecimalMark::parse(std::string_view number, char separatorOfCells) const {
  // Spreadsheets that write a decimal comma separate their cells by semicolons.
  const bool isAmbiguous = contains(number, ",") || (contains(number, ".") && separatorOfCells == ';');
  if (mark_ == 0 && isAmbiguous)
    refuse("{} may have a decimal mark or a mark for thousands; save the prices with four decimal places",
           quote(number));
  const char mark = mark_ == 0 ? '.' : mark_;
  std::string text(number);
  std::erase(text, mark == '.' ? ',' : '.');
  std::ranges::replace(text, mark, '.');
  return parsePrice(text);
}

}  // namespace allot::cli
