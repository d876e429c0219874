#pragma once

#include "shared/json/value.h"

namespace allot::cli {

struct WrittenManifests {
  std::vector<std::string> lines;  ///< What became of each workload that has a patch.
  bool isWhole = true;             ///< No patch was left out of a manifest that it belongs in.
};

/// Edits the manifests below `paths` in place. `workloads` are those of an answer.
WrittenManifests writeIntoManifests(const std::vector<std::string>& paths, const json::Value& workloads);

}  // namespace allot::cli
