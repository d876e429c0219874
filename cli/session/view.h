#pragma once

#include "cli/print/csv.h"
#include "cli/print/table.h"
#include "cli/session/source.h"

namespace allot::cli {

/// How an answer's items are shown as a table or as CSV.
struct View {
  std::function<std::string(const json::Value& items, const Terminal&)> text;
  CsvLayout csv;
  std::string_view whenEmpty;
  /// The text below the table. It is made from the whole answer.
  std::function<std::string(const json::Value& answer, const Terminal&)> footer;
  /// For items that `csv` can't describe.
  std::function<std::string(const json::Value& items)> customCsv;
};

/// Writes and flushes standard output. Throws where that fails.
void print(std::string_view text);

/// The header and the rows.
std::string csvOf(const json::Value& items, const View& view);

/// Prints an answer. Unless the output is JSON, its warnings go to standard error. They are taken from `warnings` and
/// not from `notices`, which an aggregator of release 0.1.0 doesn't send.
void show(const std::string& body, const View& view, Output output);

/// Prints an answer's warnings on standard error.
void showWarnings(const json::Value& answer);

/// Shows what `fetch` gives every two seconds, until the process is stopped. Once it has had an answer, it keeps trying
/// while the server can't be reached.
[[noreturn]] void watch(const std::function<std::string()>& fetch, const View& view, Output output);

}  // namespace allot::cli
