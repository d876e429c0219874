#pragma once

#include <string>
#include <vector>

#include "aggregator/cluster/files/documents.h"

namespace allot::cli {

/// A file that is sent to a route.
struct ManifestFile {
  std::string name;
  std::string text;
  Documents documents;
};

/// Reads files, folders and "-" here first, so that an error names its file.
std::vector<ManifestFile> readManifestFiles(const std::vector<std::string>& paths);
/// All files as one stream of YAML documents.
std::string joinFiles(const std::vector<ManifestFile>& files);

}  // namespace allot::cli
