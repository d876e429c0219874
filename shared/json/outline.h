#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shared/json/encoding.h"

namespace allot::json {

/// A JSON document with the elements of its `items` list cut out. Parsing those one at a time keeps memory small
/// whatever the size of the list, and keeps one odd element from spoiling the others. If the document is itself a list,
/// its own elements are the items.
struct Outline {
  std::string_view source;              ///< The whole document.
  std::string envelope;                 ///< The document with `items` emptied.
  std::vector<std::string_view> items;  ///< The text of each element, not yet validated.
};

/// Takes the first document off `text`, which must start with `{` or `[`. Throws where it is cut off.
Outline takeDocument(std::string_view& text, const OnRead& onRead = {});

}  // namespace allot::json
