#include "cli/print/table.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace allot::cli {
namespace {

constexpr size_t kGap = 2, kUsualWidth = 100, kShortestName = 10, kComfortableName = 24;

bool startsCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }
size_t widthOf(std::string_view text) { return std::ranges::count_if(text, startsCharacter); }

/// Where character number `index` starts.
size_t offsetOf(std::string_view text, size_t index) {
  size_t offset = 0;
  for (; offset < text.size(); ++offset) {
    if (startsCharacter(text[offset]) && index-- == 0) break;
  }
  return offset;
}

/// Cuts out the middle, because the end of a name is what tells pods and nodes apart.
std::string shorten(const std::string& text, size_t width) {
  const size_t length = widthOf(text), head = (width - 1) / 2;
  if (length <= width) return text;
  return text.substr(0, offsetOf(text, head)) + "…" + text.substr(offsetOf(text, length - (width - 1 - head)));
}

/// The width of each column. It is 0 for a column that is left out.
using Widths = std::vector<size_t>;

Widths naturalWidths(const Table& table) {
  Widths widths(table.columns.size());
  for (const auto& row : table.rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], widthOf(printable(row[i].text)));
  }
  for (size_t i = 0; i < widths.size(); ++i) {
    if (widths[i] > 0) widths[i] = std::max(widths[i], widthOf(table.columns[i].title));
  }
  return widths;
}

Widths withoutBars(const Table& table, Widths widths) {
  for (size_t i = 0; i < widths.size(); ++i) {
    if (table.columns[i].kind == Column::Kind::Bar) widths[i] = 0;
  }
  return widths;
}

bool fitsIn(const Widths& widths, size_t available) {
  size_t total = 0;
  for (const size_t width : widths) total += width > 0 ? width + kGap : 0;
  return total <= available + kGap;  // The last column needs no gap.
}

/// Narrows the widest column of names until the table fits, or until none is wider than `minWidth`.
Widths withShorterNames(const Table& table, Widths widths, size_t available, size_t minWidth) {
  while (!fitsIn(widths, available)) {
    std::optional<size_t> widest;
    for (size_t i = 0; i < widths.size(); ++i) {
      if (table.columns[i].kind != Column::Kind::Name || widths[i] <= minWidth) continue;
      if (!widest || widths[i] > widths[*widest]) widest = i;
    }
    if (!widest) break;
    --widths[*widest];
  }
  return widths;
}

/// On a narrow terminal, long names are shortened first. If that is not enough, the bars go, and names may get shorter.
Widths chooseWidths(const Table& table, const Terminal& terminal) {
  const Widths natural = naturalWidths(table);
  if (!terminal.width) return withoutBars(table, natural);
  Widths widths = withShorterNames(table, natural, *terminal.width, kComfortableName);
  if (fitsIn(widths, *terminal.width)) return widths;
  return withShorterNames(table, withoutBars(table, natural), *terminal.width, kShortestName);
}

std::string renderRow(const Table& table, const std::vector<Cell>& row, const std::vector<size_t>& widths,
                      const Terminal& terminal) {
  std::string line;
  for (size_t i = 0; i < row.size(); ++i) {
    if (widths[i] == 0) continue;
    const Cell cell(shorten(printable(row[i].text), widths[i]), row[i].tone);
    const std::string padding(widths[i] - widthOf(cell.text), ' ');
    line += table.columns[i].kind == Column::Kind::Number ? padding + paint(cell, terminal)
                                                          : paint(cell, terminal) + padding;
    line.append(kGap, ' ');
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return line + "\n";
}

}  // namespace

Terminal Terminal::detect() {
  if (isatty(STDOUT_FILENO) == 0) return {};
  winsize size{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  const int64_t columns = parseInteger(environment("COLUMNS")).value_or(size.ws_col);
  return {columns >= 20 ? static_cast<size_t>(columns) : kUsualWidth,
          environment("NO_COLOR").empty() && environment("TERM") != "dumb"};
}

std::string paint(const Cell& cell, const Terminal& terminal) {
  constexpr std::array kCodes{0, 2, 1, 32, 33, 31};  // ANSI codes, in the order of Tone.
  std::string text = printable(cell.text);
  if (!terminal.colour || cell.tone == Tone::Plain || text.empty()) return text;
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<size_t>(cell.tone)), text);
}

std::string wrap(std::string_view text, std::string_view indent, const Terminal& terminal) {
  const std::string safe = printable(text);
  std::string lines, line(indent);
  for (const auto word : split(safe, ' ')) {
    if (line != indent && widthOf(line) + 1 + widthOf(word) > terminal.width.value_or(kUsualWidth)) {
      lines += std::exchange(line, indent) + "\n";
    }
    line += fmt::format("{}{}", line == indent ? "" : " ", word);
  }
  return lines + line + "\n";
}

std::string render(const Table& table, const Terminal& terminal) {
  if (table.rows.empty()) return "";
  if (terminal.collectedTables != nullptr) {
    terminal.collectedTables->push_back(table);
    return "";
  }
  const std::vector<size_t> widths = chooseWidths(table, terminal);
  std::vector<Cell> titles;
  titles.reserve(table.columns.size());
  for (const Column& column : table.columns) titles.emplace_back(column.title, Tone::Bold);
  std::string text = renderRow(table, titles, widths, terminal);
  for (const auto& row : table.rows) text += renderRow(table, row, widths, terminal);
  std::set<std::string_view> shown;
  for (const auto& note : table.notes) {
    if (shown.empty()) text += "\n";
    const bool isNew = shown.insert(note).second;
    if (isNew) text += wrap(note, "", terminal);
  }
  return text;
}

}  // namespace allot::cli
