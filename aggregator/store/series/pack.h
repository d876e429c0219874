#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shared/base/time.h"

// A pack holds many rows that are much alike, such as those of a CronJob's pods, and loses nothing.
//
// Each text is split into its words that have a digit or a dash, and a template, which is all the rest. A template is
// stored once, and so is a word. A text is then its template, and the words in which it differs from the last text of
// that template. docs/format.md describes the bytes.
namespace allot::history {

struct PackedRow {
  Time since, until;
  std::vector<std::string> texts;  ///< Each row of a pack has the same number.
  std::string bytes;               ///< Stored as they are.

  bool operator==(const PackedRow&) const = default;
};

/// Rows that are alike should follow each other. Times are stored as their distance from `origin`.
std::string encodePack(std::span<const PackedRow> rows, Time origin);

/// Steps through the rows of a pack. That is cheap, because a text is put together only when it is asked for.
/// Throws `Damaged` where the pack is.
class PackReader {
 public:
  PackReader(std::string_view pack, Time origin);
  PackReader(const PackReader&) = delete;
  PackReader& operator=(const PackReader&) = delete;
  ~PackReader() = default;

  bool next();
  Time since() const { return since_; }
  Time until() const { return until_; }
  std::string text(size_t index) const;
  std::string_view bytes() const { return bytes_; }
  PackedRow row() const;

 private:
  struct Template {
    std::vector<std::string_view> pieces;  ///< A word goes between each two.
    std::vector<std::string_view> words;   ///< Those of its last text.
  };
  size_t readText();
  Template readTemplate();
  std::string_view readWord();

  std::array<std::string, 5> streams_;
  std::string_view timesLeft_, editsLeft_, wordsLeft_, templatesLeft_, bytesLeft_;
  std::vector<Template> templates_;
  std::vector<std::string_view> words_;
  std::vector<size_t> templatesOfRow_;
  Time since_, until_;
  std::string_view bytes_;
};

/// Packs `names` into a Bloom filter, of about ten bits for each.
std::string encodeNameFilter(std::vector<std::string> names);
/// False only where one of `names` is certainly not in the filter. An empty name is ignored.
bool mayHaveNames(std::string_view filter, std::span<const std::string> names);

/// Throws `Damaged` unless all the checksums match.
void checkPack(std::string_view filter, std::string_view pack);

}  // namespace allot::history
