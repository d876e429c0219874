#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace allot::cli {

/// `text` as a code span of at most about 500 bytes. Only there does GitHub make no link, mention or emoji of it. The
/// span is safe in a list and in a table's cell.
std::string codeSpan(std::string_view text);

/// The first of `lines` that fit into `maxBytes`, each with its line end. If some are left out, one more line has
/// `before`, their number, and `after`.
std::string firstLines(const std::vector<std::string>& lines, size_t maxBytes, std::string_view before,
                       std::string_view after);

}  // namespace allot::cli
