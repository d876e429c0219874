#pragma once

#include "aggregator/cluster/cache/caches.h"
#include "aggregator/cluster/files/folders.h"

namespace allot {

/// Reads manifests and dumps, in YAML or JSON, from files, folders and "-".
/// Throws on the first that is wrong, naming the file, the object and the field.
void loadFiles(const std::vector<std::string>& paths, Caches& caches, const Progress& progress,
               SpecSink* specs = nullptr);
/// The same, where an empty folder is no error.
void loadInput(const InputFiles& input, Caches& caches, const Progress& progress, SpecSink* specs = nullptr);

}  // namespace allot
