#pragma once

#include <string>
#include <vector>

#include "shared/json/value.h"

namespace allot::cli {

/// A node of a YAML or JSON text, with the bytes that it stands in.
struct SourceNode {
  enum class Kind { Scalar, Sequence, Mapping, Alias };

  Kind kind = Kind::Scalar;
  size_t begin = 0, end = 0;
  size_t line = 0, column = 0;
  bool isFlow = false;
  std::string text;  ///< Of a scalar.
  std::string anchor;
  bool isShared = false;             ///< An alias refers to it.
  std::vector<SourceNode> children;  ///< A mapping has keys and values in turn.

  /// The value of the last member with this key, or null.
  const SourceNode* member(std::string_view key) const;
  /// Empty unless that member is a scalar.
  std::string_view textOf(std::string_view key) const;
};

/// `text` is UTF-8. Throws, naming the line, where it is broken.
std::vector<SourceNode> parseSource(std::string_view text);

}  // namespace allot::cli
