#pragma once

#include "core/model/kinds/price_list.h"

namespace allot::cli {

struct ImportOptions {
  std::string typeColumn;  ///< Where this or the next is empty, the column is found by its title.
  std::string priceColumn;
  ByName<std::string> labelColumns;  ///< By title, the label that the column holds.
  std::string currency;
};

struct ImportedPrices {
  std::string currency;
  std::vector<PriceList::Entry> entries;  ///< Those with more labels first.
  std::vector<std::string> warnings;
};

/// Reads a table of instance types and hourly prices. Throws, naming the row and the column.
ImportedPrices importPrices(std::string_view text, const ImportOptions& options);

}  // namespace allot::cli
