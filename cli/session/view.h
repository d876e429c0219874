#pragma once

#include "cli/print/csv.h"
#include "cli/print/table.h"
#include "cli/session/source.h"

namespace allot::cli {

/// How an answer's items are shown where JSON is not asked for.
struct View {
  std::function<std::string(const json::Value& items, const Terminal&)> text;
  CsvLayout csv;
  std::string_view whenEmpty;
  /// What follows the items, from the whole answer.
  std::function<std::string(const json::Value& answer, const Terminal&)> closing;
  /// For items that `csv` can't describe.
  std::function<std::string(const json::Value& items)> ownCsv;
};

/// Writes and flushes standard output. Throws where that fails.
void print(std::string_view text);

/// Prints an answer; unless as JSON, its warnings go to standard error.
void show(const std::string& body, const View& view, Output output);

/// Shows what `fetch` gives every two seconds, through failures after the first answer, until the process is stopped.
[[noreturn]] void watch(const std::function<std::string()>& fetch, const View& view, Output output);

}  // namespace allot::cli
