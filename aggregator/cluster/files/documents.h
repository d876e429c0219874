#pragma once

#include <deque>
#include <functional>

#include "aggregator/cluster/files/manifest.h"
#include "aggregator/cluster/files/specs.h"
#include "shared/json/encoding.h"

namespace allot {

using Progress = std::function<void(std::string_view)>;

struct Documents {
  std::deque<Manifest> objects;  ///< In order, with lists opened up.
  std::deque<Spec> specs;        ///< With `withSpecs`, one for each object that was not skipped.
  Notices notices;
  size_t count = 0;  ///< How many documents the text holds.

  /// Whether there is a Kubernetes object of any kind. An empty List is none.
  bool holdsObjects() const;
};

/// Whether the notice says that pods or rules may be missing from what was read.
bool isGapInInput(const Notice& notice);

struct ReadOptions {
  Progress progress;
  bool withSpecs = false;
  json::OnRead onRead;  ///< It is called from several threads.
  /// Is called every few hundred objects of a large text. What it takes out is not in the result.
  std::function<void(Documents&)> takeSoFar;
};

/// The objects in YAML or JSON text. Throws on the first that is wrong, naming the line, the object and the field.
Documents readDocuments(std::string_view text, std::string_view defaultNamespace, const ReadOptions& options = {});

}  // namespace allot
