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
/// Null is an empty field.
std::string csvRows(const CsvLayout& layout, const json::Value& item);

}  // namespace allot::cli
