#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace allot::cli {

struct SheetRow {
  int64_t number = 0;              ///< As the spreadsheet shows it.
  std::vector<std::string> cells;  ///< Trimmed.
};

/// The rows of a CSV file with this separator, without those that are empty or begin with '#'.
std::vector<SheetRow> readSheet(std::string_view text, char separator);

}  // namespace allot::cli
