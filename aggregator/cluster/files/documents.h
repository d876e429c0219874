#pragma once

#include <deque>
#include <functional>

#include "aggregator/cluster/files/manifest.h"
#include "aggregator/cluster/files/specs.h"

namespace allot {

using Progress = std::function<void(std::string_view)>;

struct Documents {
  std::deque<Manifest> objects;  ///< In order, with lists opened up.
  std::deque<Spec> specs;        ///< Of the objects that were not skipped, where they are asked for.
  Notices notices;
  size_t count = 0;
};

/// The objects in YAML or JSON text. Throws on the first that is wrong, naming the line, the object and the field.
Documents readDocuments(std::string_view text, std::string_view defaultNamespace, const Progress& progress = {},
                        bool withSpecs = false);

}  // namespace allot
