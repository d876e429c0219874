#include "cli/session/view.h"

#include <cstdio>
#include <thread>

#include "shared/base/file.h"
#include "shared/json/value.h"

namespace allot::cli {

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    fail(Fault::Internal, "can't write the answer: {}", systemError());
  }
}

void showWarnings(const json::Value& answer) {
  for (const auto& warning : answer["warnings"].strings()) fmt::print(stderr, "warning: {}\n", printable(warning));
}

std::string csvOf(const json::Value& items, const View& view) {
  if (view.customCsv) return view.customCsv(items);
  std::string text = csvHeader(view.csv);
  for (const auto& item : items.items()) text += csvRows(view.csv, item);
  return text;
}

void show(const std::string& body, const View& view, Output output) {
  if (output == Output::Json) return print(body);
  json::Parser parser;
  const json::Value answer = parser.parse(body), items = answer["items"];
  if (output == Output::Csv) {
    print(csvOf(items, view));
  } else if (items.items().empty()) {
    if (!view.whenEmpty.empty()) fmt::print(stderr, "{}\n", view.whenEmpty);
  } else {
    print(view.text(items, Terminal::detect()));
  }
  if (output == Output::Table && view.footer) print(view.footer(answer, Terminal::detect()));
  showWarnings(answer);
  if (answer["continue"])
    fmt::print(stderr, "There are more: add --continue={}\n", "'" + printable(answer["continue"].text()) + "'");
}

void watch(const std::function<std::string()>& fetch, const View& view, Output output) {
  constexpr std::string_view kClearScreen = "\x1b[H\x1b[J";
  const bool redraws = output == Output::Table && Terminal::detect().width;
  for (bool first = true;; first = false, std::this_thread::sleep_for(2s)) {
    std::string body;
    try {
      body = fetch();
    } catch (const Error& error) {
      if (first || error.fault() != Fault::Unreachable) throw;
      fmt::print(stderr, "warning: {}\n", printable(error.what()));
      continue;
    }
    if (redraws) {
      print(kClearScreen);
    } else if (!first && output == Output::Table) {
      print("\n");
    }
    show(body, view, output);
  }
}

}  // namespace allot::cli
