#pragma once

#include <optional>
#include <string>
#include <vector>

namespace allot::cli {

struct Table;

struct Terminal {
  std::optional<size_t> width;  ///< Empty where output goes to a pipe or a file: then nothing is cut, and no bar drawn.
  bool colour = false;
  /// If set, `render` adds its table to this and gives no text, so that several answers' tables can be joined.
  std::vector<Table>* collectedTables = nullptr;

  /// Of standard output. Honours NO_COLOR, TERM=dumb and COLUMNS.
  static Terminal detect();
};

enum class Tone { Plain, Dim, Bold, Good, Warning, Bad };

struct Cell {
  Cell(std::string content = {}, Tone shade = Tone::Plain) : text(std::move(content)), tone(shade) {}
  Cell(std::string_view content, Tone shade = Tone::Plain) : text(content), tone(shade) {}
  Cell(const char* content, Tone shade = Tone::Plain) : text(content), tone(shade) {}
  std::string text;
  Tone tone;
};

struct Column {
  enum class Kind {
    Text,
    Name,    ///< May be cut in the middle to fit the terminal.
    Number,  ///< Aligned to the right.
    Bar,     ///< Only on a terminal, and the first to go where that is narrow.
  };
  std::string title;
  Kind kind = Kind::Text;
};

/// A column whose cells are all empty is left out. Control characters are escaped.
struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;
  std::vector<std::string> notes;  ///< Below it; each is shown once.
};

std::string render(const Table& table, const Terminal& terminal);

/// `text`, escaped and coloured.
std::string paint(const Cell& cell, const Terminal& terminal);
/// `text`, escaped, in lines that fit the terminal or else 100 columns, each after `indent`.
std::string wrap(std::string_view text, std::string_view indent, const Terminal& terminal);

}  // namespace allot::cli
