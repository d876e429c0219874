#pragma once

#include <deque>
#include <functional>

#include "aggregator/cluster/files/manifest.h"
#include "aggregator/cluster/files/specs.h"

namespace allot {

using Progress = std::function<void(std::string_view)>;

struct Documents {
  std::deque<Manifest> objects;  ///< In order, with lists opened up.
  std::deque<Spec> specs;        ///< With `withSpecs`, one for each object that was not skipped.
  Notices notices;
  size_t count = 0;  ///< How many documents the text holds.
};

/// The objects in YAML or JSON text. Throws on the first that is wrong, naming the line, the object and the field.
Documents readDocuments(std::string_view text, std::string_view defaultNamespace, const Progress& progress = {},
                        bool withSpecs = false);

}  // namespace allot
