#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shared/json/value.h"

namespace allot::cli {

/// Which JSON fields become columns. Names are separated by spaces.
struct CsvLayout {
  std::string_view fields;
  /// A member of each item that makes one row for each of its own members or elements. A member's key goes to a
  /// column `resource`.
  std::string_view nested;
  std::string_view nestedFields;
};

constexpr std::string_view kPodFigures = "requested limits unbounded used peak";
constexpr std::string_view kNodeFigures = "capacity allocatable requested limits unbounded used peak free";

/// Text that a spreadsheet would run as a formula gets a ' in front.
std::string csvField(std::string_view raw);
std::string csvHeader(const CsvLayout& layout);
/// As a header and rows of `fields`, with one more column for each key that any item has in its map `member`. That
/// column's title is `prefix` and the key.
std::string csvWithColumnsOf(std::string_view fields, std::string_view member, std::string_view prefix,
                             const json::Value& items);
/// Null is an empty field.
std::string csvRows(const CsvLayout& layout, const json::Value& item);

}  // namespace allot::cli
