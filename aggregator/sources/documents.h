#pragma once

#include <deque>
#include <functional>

#include "aggregator/sources/manifest.h"

namespace allot {

using Progress = std::function<void(std::string_view)>;

struct Documents {
  std::deque<Manifest> objects;  ///< In order, with lists opened up.
  std::vector<std::string> warnings;
  size_t count = 0;
};

/// The objects in YAML or JSON text. Throws on the first that is wrong, naming the line, the object and the field.
Documents readDocuments(std::string_view text, std::string_view defaultNamespace, const Progress& progress = {});

}  // namespace allot
