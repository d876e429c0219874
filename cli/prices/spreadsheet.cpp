#include "cli/prices/spreadsheet.h"

#include <csv.h>

#include <algorithm>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace allot::cli {
namespace {

struct SheetSoFar {
  std::vector<SheetRow> rows;
  SheetRow row{1};
  int lastTerminator = 0;
};

void addSheetCell(void* text, size_t size, void* state) {
  static_cast<SheetSoFar*>(state)->row.cells.emplace_back(trim({static_cast<const char*>(text), size}));
}

void endSheetRow(int terminator, void* state) {
  SheetSoFar& sheet = *static_cast<SheetSoFar*>(state);
  const std::vector<std::string>& cells = sheet.row.cells;
  const bool endsCrLf = std::exchange(sheet.lastTerminator, terminator) == '\r' && terminator == '\n' && cells.empty();
  if (endsCrLf) return;
  const bool isEmpty = std::ranges::all_of(cells, &std::string::empty);
  if (!isEmpty && !cells.front().starts_with('#')) sheet.rows.push_back(sheet.row);
  sheet.row = {sheet.row.number + 1};
}

}  // namespace

std::vector<SheetRow> readSheet(std::string_view text, char separator) {
  SheetSoFar sheet;
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL | CSV_STRICT_FINI);
  csv_set_delim(&parser, separator);
  const bool isRead = csv_parse(&parser, text.data(), text.size(), addSheetCell, endSheetRow, &sheet) == text.size();
  csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
  const bool isEnded = isRead && csv_fini(&parser, addSheetCell, endSheetRow, &sheet) == 0;
  csv_free(&parser);
  if (!isEnded) refuse("row {}: a quotation mark is not closed", sheet.row.number);
  return std::move(sheet.rows);
}

}  // namespace allot::cli
