#pragma once

#include "core/model/money.h"
#include "shared/base/text.h"

namespace allot::cli {

/// A cell such as "$0.096 hourly" or "0,19 €", taken apart.
struct PriceCell {
  std::string number;    ///< With the separators that it has. Empty where the cell says that there is no price.
  std::string currency;  ///< Its code, where the cell shows one.
};
/// Throws on other text around the number, such as "per month".
PriceCell readPriceCell(std::string_view cell);

/// Tells from all of a column's numbers which character is its decimal mark.
class DecimalMark {
 public:
  /// Throws where it contradicts an earlier number.
  void learnFrom(std::string_view number);
  /// Throws where a number such as "1,234" could be read in two ways.
  Money parse(std::string_view number, char separatorOfCells) const;

 private:
  char mark_ = 0;
};

/// The code of the currency that a title such as "Price (EUR)" names, or empty.
std::string currencyIn(std::string_view text);

}  // namespace allot::cli
